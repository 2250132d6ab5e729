"""The findings as a table node."""

from collections.abc import Sequence

import slicer
import vtk
from slicer.i18n import tr as _

from PathRegLib.change.findings import Finding
from PathRegSlicer.scene.stored import Stored
from PathRegSlicer.scene.words import decision_text, kind_text, library_text, size_unit


def fill_table(node: slicer.vtkMRMLTableNode, findings: Sequence[Finding], stored: Stored) -> None:
    unit = size_unit(stored.grid)
    columns: list[tuple[str, vtk.vtkAbstractArray, Sequence[object]]] = [
        (_("Number"), vtk.vtkIntArray(), [finding.id for finding in findings]),
        (_("Change"), vtk.vtkStringArray(), [kind_text(finding.kind) for finding in findings]),
        (_("Size ({unit})").format(unit=unit), vtk.vtkDoubleArray(), [finding.size for finding in findings]),
        (_("Longest diameter (mm)"), vtk.vtkDoubleArray(), [finding.diameter_mm for finding in findings]),
        (_("Confidence"), vtk.vtkDoubleArray(), [round(finding.confidence, 4) for finding in findings]),
        (_("Review"), vtk.vtkStringArray(), [decision_text(finding.decision) for finding in findings]),
    ]
    if stored.has_regions:
        columns += [
            (_("Region"), vtk.vtkStringArray(), [library_text(finding.region) for finding in findings]),
            (_("Side"), vtk.vtkStringArray(), [library_text(finding.side) for finding in findings]),
        ]
    table = vtk.vtkTable()
    for name, column, values in columns:
        column.SetName(name)
        for value in values:
            column.InsertNextValue(value)
        table.AddColumn(column)
    node.SetAndObserveTable(table)
    node.SetUseColumnTitleAsColumnHeader(True)
    node.SetLocked(True)  # it is rewritten at every decision
