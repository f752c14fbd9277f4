AC_DEFUN([AVD_VULKAN], [vulkan_summary=no])
