"""The Slicer module that checks an alignment. Its parts are in PathRegSlicer.check, and the measures in PathRegLib."""

from typing import Any

from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleLogic,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)

from PathRegSlicer.check.logic import Logic
from PathRegSlicer.scene.layout import CHECK_LAYOUT
from PathRegSlicer.startup import when_started


class PathRegCheck(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("PathReg Check")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Registration")]
        parent.dependencies = ["Markups"]
        parent.contributors = ["PathReg contributors"]
        parent.helpText = _(
            "Measures how far any tool's transform leaves landmarks from their partners. Choose the two scans and the "
            "transform, then choose two point lists or press Place pairs. The figures follow a point while you drag "
            "it. This is research software, not a medical device."
        )
        parent.acknowledgementText = _("The tolerance is that of AAPM TG-132 (Brock et al., Medical Physics 2017).")
        when_started(self._register)

    def _register(self) -> None:
        CHECK_LAYOUT.register()


class PathRegCheckLogic(ScriptedLoadableModuleLogic, Logic):
    """For the Python console: `PathRegCheckLogic().check(transform_node, fixed_points, moving_points)`."""

    def __init__(self) -> None:
        ScriptedLoadableModuleLogic.__init__(self)
        Logic.__init__(self)


class PathRegCheckWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from PathRegSlicer.check.panel.panel import Panel

        super().setup()
        self.logic = PathRegCheckLogic()
        self.panel = Panel(self.layout, self.logic, self.logic.getParameterNode)
        if self.parent.isEntered:  # as after Reload
            self.panel.enter()

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.close()


class PathRegCheckTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        self.test_a_known_error_is_measured_and_exported()

    def test_a_known_error_is_measured_and_exported(self) -> None:
        from PathRegSlicer.check.self_test import check_known_error

        check_known_error(self)
        self.delayDisplay(_("Test passed"))
