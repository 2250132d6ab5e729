"""What to compare, and how. The choices are kept in the module's parameter node, and so with the scene."""

from collections.abc import Callable
from typing import Any

import ctk
import qt
import slicer
from slicer.i18n import tr as _

from PathRegLib.workflows.catalogue import METHODS, PRESETS
from PathRegSlicer import sample_data
from PathRegSlicer.panel import widgets
from PathRegSlicer.panel.kept import KeptChoices
from PathRegSlicer.scene.words import library_text

_SCAN = ["vtkMRMLScalarVolumeNode"]
_MASK = ["vtkMRMLSegmentationNode", "vtkMRMLLabelMapVolumeNode"]


class Choices(KeptChoices):
    def __init__(
        self, layout: qt.QLayout, parameters: Callable[[], slicer.vtkMRMLNode], changed: Callable[[], None]
    ) -> None:
        super().__init__(parameters)
        self._changed, keep = changed, self._keep
        self.nodes = {
            "baseline": widgets.node_selector(_SCAN, _("The earlier scan."), keep),
            "followup": widgets.node_selector(_SCAN, _("The later scan, of the same kind. Results lie on it."), keep),
            "baseline_mask": widgets.node_selector(_MASK, _("Look at the baseline only inside this mask."), keep),
            "followup_mask": widgets.node_selector(_MASK, _("Look at the follow-up only inside this mask."), keep),
            "region": widgets.node_selector(
                ["vtkMRMLMarkupsROINode"], _("Look at the follow-up only inside this box."), keep
            ),
        }
        presets = {name: library_text(preset.title) for name, preset in PRESETS.items()}
        methods = {"": _("Automatic")} | {name: library_text(method.title) for name, method in METHODS.items()}
        devices = {"auto": _("Automatic"), "cpu": _("Processor (CPU)"), "cuda": _("Graphics card (CUDA)")}
        self.lists = {
            "preset": widgets.choice(presets, "", keep),
            "method": widgets.choice(methods, _("Automatic takes the method that suits what is examined."), keep),
            "device": widgets.choice(devices, _("Automatic takes a CUDA graphics card if there is one."), keep),
        }
        self.model = ctk.ctkPathLineEdit()
        self.model.filters = ctk.ctkPathLineEdit.Files
        self.model.nameFilters = [_("PathReg models") + " (*.npz)"]
        self.model.toolTip = _("Other weights than the shipped ones, for a method that takes them.")
        self.model.connect("currentPathChanged(QString)", widgets.guarded(keep))
        self.identifiers = widgets.check_box(
            _("Patient details in the report"), _("Exports then hold the name, ID and dates from DICOM."), keep
        )
        self.samples = [
            widgets.button(
                _("Simulated head"),
                _("Generate a pair with three new lesions."),
                lambda: self._load(sample_data.generated_pair),
            ),
            widgets.button(
                _("Brain tumour"),
                _("Download Slicer's MRBrainTumor1 and 2."),
                lambda: self._load(sample_data.brain_tumour_pair),
            ),
        ]

        self.box, self.form = widgets.section(layout, _("Scans"))
        self.form.addRow(_("Baseline:"), self.nodes["baseline"])
        self.form.addRow(_("Follow-up:"), self.nodes["followup"])
        self.form.addRow(_("Look for:"), self.lists["preset"])
        self.advanced, advanced = widgets.section(layout, _("Advanced"), collapsed=True)
        advanced.addRow(_("Baseline mask:"), self.nodes["baseline_mask"])
        advanced.addRow(_("Follow-up mask:"), self.nodes["followup_mask"])
        advanced.addRow(_("Region box:"), self.nodes["region"])
        advanced.addRow(_("Method:"), self.lists["method"])
        advanced.addRow(_("Model:"), self.model)
        advanced.addRow(_("Device:"), self.lists["device"])
        advanced.addRow(self.identifiers)
        advanced.addRow(_("Sample data:"), widgets.row(*self.samples))

    @property
    def arguments(self) -> dict[str, Any]:
        """For `Logic.start`."""
        nodes = {name: selector.currentNode() for name, selector in self.nodes.items()}
        names = {name: box.currentData or None for name, box in self.lists.items()}
        model = self.model.currentPath if self._takes_model else ""
        return nodes | names | {"model": model or None, "identifiers": self.identifiers.checked}

    @property
    def complete(self) -> bool:
        return all(self.nodes[name].currentNode() is not None for name in ("baseline", "followup"))

    @property
    def _takes_model(self) -> bool:
        method = self.lists["method"].currentData or PRESETS[self.lists["preset"].currentData].method
        return METHODS[method].takes_model

    def _others(self) -> dict[str, str]:
        return {"model": self.model.currentPath, "identifiers": "true" if self.identifiers.checked else "false"}

    def _restore_others(self, parameter: Callable[[str], str]) -> None:
        self.model.currentPath = parameter("model")
        self.identifiers.checked = parameter("identifiers") == "true"

    def _follow(self) -> None:
        self.model.enabled = self._takes_model
        self.lists["preset"].toolTip = library_text(PRESETS[self.lists["preset"].currentData].description)
        self._changed()

    def _load(self, sample: Callable[[], sample_data.Volumes]) -> None:
        with widgets.waiting():
            for name, volume in zip(("baseline", "followup"), sample(), strict=True):
                self.nodes[name].setCurrentNode(volume)
