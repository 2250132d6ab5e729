"""Which patients a network never sees."""

from collections.abc import Sequence

import numpy as np

from PathRegLib.errors import InputError
from PathRegLib.training.recipe import Subject
from PathRegLib.training.subjects import patient_key


def named_patients(subjects: Sequence[Subject], names: Sequence[str]) -> set[str]:
    patients = {patient_key(subject.patient): subject.patient for subject in subjects}
    for name in names:
        if patient_key(name) not in patients:
            raise InputError(f"The data has no patient {name!r} to leave out; the first is {subjects[0].patient!r}.")
    return {patients[patient_key(name)] for name in names}


def split_patients(subjects: Sequence[Subject], folds: int, seed: int) -> list[set[str]]:
    """Deal out the patients like cards: first those with labelled pairs, then with pairs, then with scans."""
    ranks: dict[str, int] = {}
    for subject in subjects:
        rank = 0 if subject.change else 1 if subject.followup else 2 if subject.scan else 3
        ranks[subject.patient] = min(rank, ranks.get(subject.patient, rank))
    if folds > len(ranks):
        raise InputError(f"{folds} folds need as many patients, but the data has {len(ranks)} to train on.")
    patients = list(ranks)
    order = sorted((patients[at] for at in np.random.default_rng(seed).permutation(len(ranks))), key=ranks.__getitem__)
    return [set(order[fold::folds]) for fold in range(folds)]
