"""Scans to try the module on."""

import slicer
from slicer.i18n import tr as _

Volumes = list[slicer.vtkMRMLScalarVolumeNode]


def generated_pair() -> Volumes:
    """A simulated head, and its follow-up with three new lesions."""
    from PathRegLib.simulation.phantom import demo_pair
    from PathRegSlicer.scene.volumes import add_volume

    pair = demo_pair()
    return [add_volume(pair.baseline, _("Simulated baseline")), add_volume(pair.followup, _("Simulated follow-up"))]


def brain_tumour_pair() -> Volumes:
    """Slicer's own two visits of a meningioma, which it downloads."""
    import SampleData

    return [SampleData.downloadSample(name) for name in ("MRBrainTumor1", "MRBrainTumor2")]


def register_samples(thumbnail: str) -> None:
    """List the generated pair in the Sample Data module."""
    import SampleData

    SampleData.SampleDataLogic.registerCustomSampleDataSource(
        category="PathReg",
        sampleName="PathRegSimulatedPair",
        thumbnailFileName=thumbnail,
        uris="generated",  # a source needs both, although nothing is fetched
        fileNames="generated",
        customDownloader=_generate,
    )


def _generate(source: object) -> Volumes:
    return generated_pair()
