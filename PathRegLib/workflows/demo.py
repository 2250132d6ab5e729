"""A comparison that needs no data."""

from dataclasses import replace

from PathRegLib.progress import Progress, ProgressCallback
from PathRegLib.workflows.compare import compare
from PathRegLib.workflows.results import Comparison


def demo(progress: ProgressCallback | None = None) -> Comparison:
    """Compare a generated head with a follow-up that has three new lesions."""
    from PathRegLib.simulation.phantom import demo_pair  # slow to import, and no other command needs it

    Progress(progress).report(0, "Generating two scans")
    pair = demo_pair()
    result = compare(pair.baseline.to_sitk(), pair.followup.to_sitk(), progress=progress)
    return replace(result, run=replace(result.run, notes=("These scans are simulated.", *result.run.notes)))
