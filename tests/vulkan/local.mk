vulkan_shim_sources = \
    tests/vulkan/copy_engine.c tests/vulkan/copy_engine.h \
    tests/vulkan/shim.c tests/vulkan/shim.h
EXTRA_DIST += $(vulkan_shim_sources)

if HAVE_VULKAN
# Libtool is set up for static libraries only, and these are never installed.
vulkan_shims = tests/vulkan/shim/libvulkan.so.1 tests/vulkan/shim-incomplete/libvulkan.so.1
check_SCRIPTS += $(vulkan_shims)
CLEANFILES += $(vulkan_shims)

$(vulkan_shims): $(vulkan_shim_sources) backends/vulkan/loader.h config.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	case $@ in *-incomplete/*) variant=-DWITHOUT_ENTRY_POINT ;; *) variant= ;; esac && \
	$(COMPILE) $$variant -fPIC -shared $(LDFLAGS) -o $@ \
	    $(top_srcdir)/tests/vulkan/copy_engine.c $(top_srcdir)/tests/vulkan/shim.c $(LIBS)
endif
