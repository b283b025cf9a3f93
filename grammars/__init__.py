"""The toy data of `lmsearch demo`. It installs as `lmsearch.grammars`."""
