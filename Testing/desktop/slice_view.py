"""One slice view: its logic and, from the first look or click, an offscreen window with the displayable managers."""

import functools

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import vtk_to_numpy

DISPLAYABLE_MANAGERS = (
    "vtkMRMLCrosshairDisplayableManager",
    "vtkMRMLScalarBarDisplayableManager",
    "vtkMRMLColorLegendDisplayableManager",
    "vtkMRMLMarkupsDisplayableManager",
    "vtkMRMLModelSliceDisplayableManager",
    "vtkMRMLSegmentationsDisplayableManager2D",
    "vtkMRMLTransformsDisplayableManager2D",
)
COLUMNS, ROWS = 560, 440


class SliceView:
    def __init__(self, node, application_logic):
        self.node = node
        self.logic = slicer.vtkMRMLSliceLogic()
        self.logic.SetMRMLApplicationLogic(application_logic)
        self.logic.SetMRMLScene(node.GetScene())
        self.logic.SetSliceNode(node)
        self.resize(COLUMNS, ROWS)

    def resize(self, columns, rows):
        self._size = columns, rows
        self.fit_node_to_window()

    def fit_node_to_window(self):
        """Closing or loading a scene overwrites the dimensions of the node."""
        if self.node.GetDimensions()[:2] != self._size:
            self.logic.ResizeSliceNode(*self._size)

    def render(self):
        return self._window.draw(self._size)

    def pixel_of(self, ras):
        x, y, _ = self._xyz_of(ras)
        return self._size[1] - 1 - round(y), round(x)

    def click(self, ras, button):
        """Scroll to the point if it lies in another slice, move the mouse there and click."""
        if abs(self._xyz_of(ras)[2]) > 0.5:
            self.logic.StartSliceOffsetInteraction()
            self.node.JumpSliceByOffsetting(*ras)
            self.logic.EndSliceOffsetInteraction()
        x, y, _ = map(round, self._xyz_of(ras))
        if not (0 <= x < self._size[0] and 0 <= y < self._size[1]):
            raise AssertionError(f"{ras} lies outside the view {self.node.GetLayoutName()}")
        self.render()
        self._window.click(x, y, button)

    def drag(self, start, end, moved):
        self.render()
        self._window.drag(*([round(part) for part in self._xyz_of(ras)[:2]] for ras in (start, end)), moved)

    def close(self):
        if "_window" in vars(self):
            self._window.close()
        self.logic.SetMRMLScene(None)

    @functools.cached_property
    def _window(self):
        return _Window(self.logic)

    def _xyz_of(self, ras):
        return np.linalg.solve(slicer.util.arrayFromVTKMatrix(self.node.GetXYToRAS()), [*ras, 1])[:3]


class _Window:
    def __init__(self, logic):
        self._logic = logic
        renderer = vtk.vtkRenderer()
        renderer.GetActiveCamera().ParallelProjectionOn()
        self._window = vtk.vtkRenderWindow(off_screen_rendering=True, multi_samples=0)
        self._window.SetSize(*logic.GetSliceNode().GetDimensions()[:2])
        self._window.AddRenderer(renderer)
        self._interactor = vtk.vtkGenericRenderWindowInteractor()
        self._interactor.SetRenderWindow(self._window)
        self._interactor.SetInteractorStyle(vtk.vtkInteractorStyleUser())
        self._interactor.Enable()

        self._image = vtk.vtkActor2D(mapper=vtk.vtkImageMapper(color_window=255, color_level=127.5))
        self._image.GetProperty().SetDisplayLocationToBackground()
        renderer.AddViewProp(self._image)

        factory = slicer.vtkMRMLSliceViewDisplayableManagerFactory.GetInstance()
        factory.SetMRMLApplicationLogic(logic.GetMRMLApplicationLogic())
        for name in DISPLAYABLE_MANAGERS:
            if not factory.IsDisplayableManagerRegistered(name):
                factory.RegisterDisplayableManager(name)
        self._managers = slicer.vtkMRMLDisplayableManagerGroup()
        self._managers.Initialize(factory, renderer)
        self._managers.SetMRMLDisplayableNode(logic.GetSliceNode())

        self._mouse = slicer.vtkMRMLSliceViewInteractorStyle()
        self._mouse.SetSliceLogic(logic)
        self._mouse.SetDisplayableManagers(self._managers)
        self._mouse.SetInteractor(self._interactor)

    def draw(self, size):
        connection = self._logic.GetImageDataConnection()
        self._image.GetMapper().SetInputConnection(connection)
        self._image.SetVisibility(connection is not None)
        self._window.SetSize(*size)
        self._window.Render()
        grab = vtk.vtkWindowToImageFilter(input=self._window, read_front_buffer=False)
        grab.Update()
        return vtk_to_numpy(grab.GetOutput().GetPointData().GetScalars()).reshape(size[1], size[0], 3)[::-1].copy()

    def click(self, x, y, button):
        self._interactor.SetEventInformation(x, y)
        self._interactor.MouseMoveEvent()
        getattr(self._interactor, f"{button}ButtonPressEvent")()
        getattr(self._interactor, f"{button}ButtonReleaseEvent")()

    def drag(self, start, end, moved):
        self._interactor.SetEventInformation(*start)
        self._interactor.MouseMoveEvent()
        self._interactor.LeftButtonPressEvent()
        self._interactor.SetEventInformation(*end)
        self._interactor.MouseMoveEvent()
        try:
            moved()
        finally:
            self._interactor.LeftButtonReleaseEvent()

    def close(self):
        self._mouse.SetInteractor(None)
        self._managers.SetMRMLDisplayableNode(None)
        self._window.Finalize()
