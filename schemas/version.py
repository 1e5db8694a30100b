"""The version of tenor, and of the folders that it writes."""

VERSION = "0.2.1"
FORMAT_VERSION = 1
