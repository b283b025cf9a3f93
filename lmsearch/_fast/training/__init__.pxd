include "bitext.pxd"
include "phrases.pxd"
include "suffixes.pxd"
include "extracted.pxd"
