AC_DEFUN([AVD_ROCM], [rocm_summary=no])
