from PathRegLib.change.ms.tissues import Tissues


def flair_tissues(scan, name, stretched=False):
    return Tissues.of(scan.volume)
