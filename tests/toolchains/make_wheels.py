"""Packs pytest and what it needs, as this Python has them, into wheels in the folder that is given."""
import re
import sys
import zipfile
from importlib import metadata

for name in ["pytest", "pluggy", "iniconfig", "packaging", "pygments"]:
    package = metadata.distribution(name)
    with zipfile.ZipFile(f"{sys.argv[1]}/{name}-{package.version}-py3-none-any.whl", "w") as wheel:
        for file in package.files:
            if file.parts[0] == ".." or file.suffix == ".pyc" or file.name == "direct_url.json":
                continue
            text = file.read_binary()
            # A lock covers every platform, and there is no index from which to fetch the others' packages.
            if file.name == "METADATA":
                text = re.sub(rb"(?m)^Requires-Dist: .*;.*\n", b"", text)
            wheel.writestr(str(file), text)
