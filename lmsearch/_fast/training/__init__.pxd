include "bitext/bitext.pxd"
include "bitext/phrases.pxd"
include "bitext/suffixes.pxd"
include "extraction/extracted.pxd"
