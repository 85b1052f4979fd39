"""Writes the samples in this folder with VTK's own writers. It needs `pip install vtk`.

Each dataset is saved in several encodings. expected.json holds what VTK had in memory.
"""

import json
import os
from pathlib import Path

import numpy as np
import vtk
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

# The data mode, whether appended data is in base64, the compressor, header bits and byte order.
XML = {
    "ascii": ("Ascii", 0, "None", 32, "Little"),
    "base64": ("Binary", 0, "None", 32, "Little"),
    "base64_zlib": ("Binary", 0, "ZLib", 64, "Big"),
    "raw": ("Appended", 0, "None", 64, "Big"),
    "raw_zlib": ("Appended", 0, "ZLib", 32, "Little"),
    "raw_lzma": ("Appended", 0, "LZMA", 64, "Little"),
    "appended_lz4": ("Appended", 1, "LZ4", 32, "Big"),
    "appended": ("Appended", 1, "None", 64, "Little"),
}
LEGACY = {"ascii42": (1, 42), "binary42": (2, 42), "ascii51": (1, 51), "binary51": (2, 51)}
FEW = ("raw_zlib", "ascii", "ascii42", "binary51")


def array(name, dtype, *shape):
    """Quarters, which ASCII holds exactly."""
    values = (np.arange(np.prod(shape)) * 7 % 23 - 5 * (dtype[0] != "u")).reshape(shape)
    made = numpy_to_vtk((values / 4 if dtype[0] == "f" else values).astype(dtype), deep=True)
    made.SetName(name)
    return made


def points(count):
    made = vtk.vtkPoints()
    made.SetData(array("Points", "f4", count, 3))
    return made


def with_data(mesh):
    mesh.GetPointData().SetScalars(array("p", "f8", mesh.GetNumberOfPoints()))
    mesh.GetPointData().SetVectors(array("wind speed", "f4", mesh.GetNumberOfPoints(), 3))
    mesh.GetCellData().AddArray(array("p", "i2", mesh.GetNumberOfCells()))
    return mesh


def unstructured():
    mesh = vtk.vtkUnstructuredGrid()
    mesh.SetPoints(points(6))
    for kind, corners in (10, [0, 1, 2, 3]), (5, [3, 4, 5]), (3, [5, 0]):
        mesh.InsertNextCell(kind, len(corners), corners)
    wind = with_data(mesh).GetPointData().GetVectors()
    wind.SetComponentName(1, "to north")
    vtk.vtkDataArray.UNITS_LABEL().Set(wind.GetInformation(), "m / s")
    mesh.GetCellData().SetScalars(array("colour", "u1", 3, 3))
    bits, notes = vtk.vtkBitArray(), vtk.vtkStringArray()
    for bit in 1, 0, 1, 1, 0, 0:
        bits.InsertNextValue(bit)
    for note in "two words", "", "x" * 70:
        notes.InsertNextValue(note)
    bits.SetName("wet")
    notes.SetName("notes")
    mesh.GetPointData().AddArray(bits)
    mesh.GetFieldData().AddArray(notes)
    mesh.GetFieldData().AddArray(array("TimeValue", "f8", 1))
    return mesh


def polydata():
    mesh = vtk.vtkPolyData()
    mesh.SetPoints(points(5))
    mesh.AllocateEstimate(3, 4)
    for kind, corners in (3, [0, 4]), (5, [0, 1, 2]), (9, [1, 2, 3, 4]):
        mesh.InsertNextCell(kind, len(corners), corners)
    return with_data(mesh)


def structured(mesh):
    mesh.SetDimensions(4, 3, 2)
    if mesh.IsA("vtkImageData"):
        mesh.SetOrigin(1, 2, 3)
        mesh.SetSpacing(0.5, 0.25, 2)
    elif mesh.IsA("vtkStructuredGrid"):
        mesh.SetPoints(points(24))
    else:
        for axis, length in zip("XYZ", (4, 3, 2), strict=True):
            getattr(mesh, f"Set{axis}Coordinates")(array(axis, "f8", length))
    return with_data(mesh)


def save(mesh, name, encoding):
    if encoding in LEGACY:
        kind = mesh.GetClassName().replace("ImageData", "StructuredPoints")
        writer = getattr(vtk, f"{kind}Writer")()
        writer.SetFileType(LEGACY[encoding][0])
        writer.SetFileVersion(LEGACY[encoding][1])
        writer.SetFileName(f"{name}_{encoding}.vtk")
    else:
        mode, is_base64, compressor, bits, order = XML[encoding]
        writer = getattr(vtk, f"vtkXML{mesh.GetClassName()[3:]}Writer")()
        getattr(writer, f"SetDataModeTo{mode}")()
        getattr(writer, f"SetCompressorTypeTo{compressor}")()
        getattr(writer, f"SetByteOrderTo{order}Endian")()
        writer.SetEncodeAppendedData(is_base64)
        writer.SetHeaderType(bits)
        writer.SetBlockSize(64)
        writer.SetFileName(f"{name}_{encoding}.{writer.GetDefaultFileExtension()}")
    writer.SetInputData(mesh)
    writer.Write()


def contents(mesh):
    found = {
        "point/p": mesh.GetPointData().GetArray("p"),
        "cell/p": mesh.GetCellData().GetArray("p"),
        "wind speed": mesh.GetPointData().GetVectors(),
    }
    if mesh.IsA("vtkPointSet"):
        found["points"] = mesh.GetPoints().GetData()
    if mesh.IsA("vtkRectilinearGrid"):
        found["y"] = mesh.GetYCoordinates()
    if mesh.IsA("vtkPolyData"):
        found["polys/connectivity"] = mesh.GetPolys().GetConnectivityArray()
    if mesh.IsA("vtkUnstructuredGrid"):
        found["connectivity"] = mesh.GetCells().GetConnectivityArray()
        found["colour"] = mesh.GetCellData().GetScalars()
    return {name: vtk_to_numpy(values).ravel().tolist() for name, values in found.items()}


def main():
    os.chdir(Path(__file__).parent)
    meshes = {
        "unstructured": unstructured(),
        "polydata": polydata(),
        "image": structured(vtk.vtkImageData()),
        "rectilinear": structured(vtk.vtkRectilinearGrid()),
        "curvilinear": structured(vtk.vtkStructuredGrid()),
    }
    for name, mesh in meshes.items():
        for encoding in (XML | LEGACY) if name == "unstructured" else FEW:
            save(mesh, name, encoding)
    expected = {name: contents(mesh) for name, mesh in meshes.items()}
    Path("expected.json").write_text(json.dumps(expected) + "\n")

    sphere = vtk.vtkSphereSource(theta_resolution=4, phi_resolution=3)
    writer = vtk.vtkXMLPPolyDataWriter(file_name="sphere.pvtp", number_of_pieces=2, end_piece=1)
    writer.SetInputConnection(sphere.GetOutputPort())
    writer.Write()


if __name__ == "__main__":
    main()
