include "windows.pxd"
