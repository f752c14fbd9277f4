AC_DEFUN([AVD_CUDA], [cuda_summary=no])
