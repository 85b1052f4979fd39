# Completion of repdiff's arguments for bash.
_repdiff() {
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} choices
  # bash splits --format=json into three words.
  if [[ $word == = ]]; then
    word=
  elif [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  local formats="table json"
  local options="--help --version --only --exclude --dtype --shape --offset --layout
    --threads --simd --memory --profile --ignore-lines --only-lines --only-files
    --exclude-files"
  local runs="--precision --rename --slice --transpose --sort-by --where --by --quiet"
  [[ ${COMP_WORDS[1]} == fingerprint ]] || options+=" --verbose --device"
  if [[ ${COMP_WORDS[1]} == fingerprint ]]; then
    options+=" --output --force --quiet"
  elif [[ ${COMP_WORDS[1]} == stats ]]; then
    options+=" --format"
  elif [[ ${COMP_WORDS[1]} == calibrate ]]; then
    options+=" $runs --output --run --runs --jobs"
  else
    formats+=" rows csv markdown junit html"
    options+=" --atol --rtol --ulps --norm-tol --exact --fail-on-nan --allow-missing --allow-extra
      --policy --write-policy $runs --format --report --diff --histogram
      --outliers --noise --broadcast --truth --truth-dtype --order"
  fi

  COMPREPLY=()
  case $option in
  --format) choices=$formats ;;
  --device) choices="cpu cuda" ;;
  --precision) choices="f16 bf16 f32 f64 f128" ;;
  --dtype | --truth-dtype) choices=$(echo {f16,bf16,f32,f64,f128,{i,u}{16,32,64}}{,be} f80 i8 u8 f8e{4m3,5m2}{,fnuz} f8e8m0) ;;
  --simd) choices="list $("$1" --simd list 2>/dev/null)" ;;
  --atol | --rtol | --ulps | --norm-tol | --only | --exclude | --only-files | --exclude-files | \
    --shape | --offset | --layout | --ignore-lines | --by | --rename | --threads | --memory | \
    --slice | --sort-by | --where | --outliers | --only-lines | --run | --runs | --jobs) return ;;
  *)
    if [[ $word != -* ]]; then
      compopt -o filenames 2>/dev/null
      # The word still holds the backslashes that were typed.
      mapfile -t COMPREPLY < <(compgen -f -- "${word//\\/}")
      [[ $COMP_CWORD == 1 && stats == "$word"* ]] && COMPREPLY+=(stats)
      [[ $COMP_CWORD == 1 && calibrate == "$word"* ]] && COMPREPLY+=(calibrate)
      [[ $COMP_CWORD == 1 && fingerprint == "$word"* ]] && COMPREPLY+=(fingerprint)
      return 0
    fi
    choices=$options
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o bashdefault -F _repdiff repdiff
