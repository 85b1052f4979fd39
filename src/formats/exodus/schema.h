// The names under which the Exodus library stores blocks, sets and their fields.
#pragma once

#include <array>
#include <string_view>

namespace repdiff::exodus {

// A kind of block or set.
struct Entity {
  // What repdiff calls one.
  std::string_view noun;
  // The dimension that counts them, and the start of their tables' names, as in eb_prop1.
  std::string_view count;
  std::string_view table;
  // The two words in vals_elem_var2eb1.
  std::string_view field;
  std::string_view suffix;
  // The arrays and dimensions that each has, without the slot at their end.
  std::string_view stems;
  // Edges and faces are referred to by their position in the file, so their blocks keep theirs.
  bool order_matters = false;
};

inline constexpr auto kEntities = std::to_array<Entity>({
    {"block", "num_el_blk", "eb", "elem", "eb",
     "connect attrib attrib_name ebepecnt edgconn facconn num_el_in_blk num_nod_per_el "
     "num_edg_per_el num_fac_per_el num_att_in_blk"},
    {"edgeblock", "num_ed_blk", "ed", "edge", "eb",
     "ebconn eattrb eattrib_name num_ed_in_blk num_nod_per_ed num_att_in_eblk", true},
    {"faceblock", "num_fa_blk", "fa", "face", "fb",
     "fbconn fbepecnt fattrb fattrib_name num_fa_in_blk num_nod_per_fa num_att_in_fblk", true},
    {"nodeset", "num_node_sets", "ns", "nset", "ns",
     "node_ns dist_fact_ns nsattrb nsattrib_name num_nod_ns num_df_ns num_att_in_ns"},
    {"sideset", "num_side_sets", "ss", "sset", "ss",
     "elem_ss side_ss dist_fact_ss ssattrb ssattrib_name num_side_ss num_df_ss num_att_in_ss"},
    {"edgeset", "num_edge_sets", "es", "eset", "es",
     "edge_es ornt_es dist_fact_es esattrb esattrib_name num_edge_es num_df_es num_att_in_es"},
    {"faceset", "num_face_sets", "fs", "fset", "fs",
     "face_fs ornt_fs dist_fact_fs fsattrb fsattrib_name num_face_fs num_df_fs num_att_in_fs"},
    {"elemset", "num_elem_sets", "els", "elset", "es",
     "elem_els dist_fact_els elsattrb elsattrib_name num_ele_els num_df_els num_att_in_els"},
});

// The arrays that hold positions of nodes, and of elements.
inline constexpr std::string_view kNodeReferences = "connect ebconn fbconn node_ns";
inline constexpr std::string_view kElementReferences = "elem_ss elem_els";

// Arrays of integers that do not depend on the order of blocks or sets.
inline constexpr std::string_view kMaps =
    "node_num_map edge_num_map face_num_map node_map edge_map face_map nm_prop em_prop edm_prop "
    "fam_prop";

// Dimensions that only give the room for a string.
inline constexpr std::string_view kStringLengths = "len_name len_string len_line four";

}  // namespace repdiff::exodus
