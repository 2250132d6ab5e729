"""Stands in for `SampleData`. Nothing is downloaded."""

from types import SimpleNamespace

# Registered sources by name, and functions that make the node of a sample in place of its download.
sources = {}
downloads = {}


def downloadSample(sampleName):
    if sampleName not in downloads:
        raise RuntimeError(f"{sampleName} could not be downloaded")
    return downloads[sampleName]()


class SampleDataLogic:
    @staticmethod
    def registerCustomSampleDataCategory(category, title=None):
        pass

    @staticmethod
    def registerCustomSampleDataSource(
        category="Custom",
        sampleName=None,
        uris=None,
        fileNames=None,
        nodeNames=None,
        customDownloader=None,
        thumbnailFileName=None,
        checksums=None,
    ):
        """Addresses and file names are needed even by a source that has its own downloader."""
        if isinstance(uris, str):
            uris, fileNames, nodeNames, checksums = [uris], [fileNames], [nodeNames], [checksums]
        if uris is None or fileNames is None:
            raise TypeError("A sample data source needs uris and fileNames")
        if any(len(field) != len(uris) for field in (fileNames, nodeNames, checksums) if field is not None):
            raise ValueError("The fields of a sample data source must be equally long")
        sources[sampleName] = SimpleNamespace(
            sampleName=sampleName,
            uris=uris,
            fileNames=fileNames,
            nodeNames=nodeNames or [None] * len(uris),
            customDownloader=customDownloader,
            thumbnailFileName=thumbnailFileName,
        )

    def downloadSample(self, sampleName):
        return downloadSample(sampleName)
