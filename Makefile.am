include $(srcdir)/files.am

luamoduledir = $(libdir)/lua/5.4

AM_CPPFLAGS = -I$(srcdir)/src -D_GNU_SOURCE \
  -DSL_MODULE_DIR='"$(luamoduledir)"' -DSL_DATA_DIR='"$(pkgdatadir)"' \
  $(LUA_CFLAGS) $(DEPENDENCY_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -pthread $(OPENMP_CFLAGS) \
  -fno-math-errno -fno-trapping-math -ffp-contract=fast \
  -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-psabi $(WERROR)
ARFLAGS = cr

noinst_LIBRARIES = libsobolab.a
libsobolab_a_SOURCES = $(library_files)
libraries = libsobolab.a $(BLAS_LIBS) $(DEPENDENCY_LIBS) -lm

# The whole product is one Lua module. The executable only starts Lua and loads it.
luamodule_PROGRAMS = sobolab.so
sobolab_so_SOURCES = $(binding_files)
sobolab_so_LDFLAGS = -shared -Wl,-z,nodelete
sobolab_so_LDADD = $(libraries)

bin_PROGRAMS = sobolab
sobolab_SOURCES = src/main.c
sobolab_LDADD = $(LUA_LIBS)
sobolab_LINK = $(CCLD) $(CFLAGS) $(LDFLAGS) -o $@

nobase_dist_pkgdata_DATA = $(shipped_files)
EXTRA_DIST = $(other_files) build-aux/list-files README.md CHANGELOG.md

# An uninstalled module finds its Lua files beside itself.
all-local:
	@for folder in lua scripts; do test -e $$folder || $(LN_S) $(srcdir)/$$folder .; done
distclean-local:
	@for folder in lua scripts; do test ! -h $$folder || rm $$folder; done

check_PROGRAMS = $(core_tests)
LDADD = $(libraries) $(CMOCKA_LIBS)
TESTS = $(core_tests) $(lua_tests)
TEST_EXTENSIONS = .lua
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
LUA_LOG_DRIVER = $(LOG_DRIVER)
LUA_LOG_COMPILER = ./sobolab $(srcdir)/tests/support/run.lua
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP OMP_WAIT_POLICY=passive;

# One clang-tidy run a file, so that `make -j tidy` spreads them and skips what has not changed.
tidy_sources = $(library_files) $(binding_files) src/main.c $(core_tests:=.c)
tidy: $(tidy_sources:.c=.tidy)
SUFFIXES = .tidy
.c.tidy:
	$(AM_V_GEN)clang-tidy --quiet $< -- $(DEFS) $(AM_CPPFLAGS) -std=c11 $(OPENMP_CFLAGS) \
	  && $(MKDIR_P) $(@D) && touch $@
.PHONY: tidy
