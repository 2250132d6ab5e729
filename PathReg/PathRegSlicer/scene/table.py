"""The findings as a table node."""

from collections.abc import Sequence

import slicer
import vtk
from slicer.i18n import tr as _

from PathRegLib.change.findings import Finding
from PathRegLib.geometry.grid import Grid
from PathRegSlicer.scene.words import decision_text, kind_text, size_unit


def fill_table(node: slicer.vtkMRMLTableNode, findings: Sequence[Finding], grid: Grid) -> None:
    columns = (
        (_("Number"), vtk.vtkIntArray(), [finding.id for finding in findings]),
        (_("Change"), vtk.vtkStringArray(), [kind_text(finding.kind) for finding in findings]),
        (_("Size ({unit})").format(unit=size_unit(grid)), vtk.vtkDoubleArray(), [finding.size for finding in findings]),
        (_("Longest diameter (mm)"), vtk.vtkDoubleArray(), [finding.diameter_mm for finding in findings]),
        (_("Confidence"), vtk.vtkDoubleArray(), [round(finding.confidence, 4) for finding in findings]),
        (_("Review"), vtk.vtkStringArray(), [decision_text(finding.decision) for finding in findings]),
    )
    table = vtk.vtkTable()
    for name, column, values in columns:
        column.SetName(name)
        for value in values:
            column.InsertNextValue(value)
        table.AddColumn(column)
    node.SetAndObserveTable(table)
    node.SetUseColumnTitleAsColumnHeader(True)
    node.SetLocked(True)  # it is rewritten at every decision
