include $(srcdir)/files.am

AM_CPPFLAGS = -I$(srcdir)/src -D_GNU_SOURCE $(LUA_CFLAGS) $(DEPENDENCY_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -pthread $(OPENMP_CFLAGS) \
  -fno-math-errno -fno-trapping-math -ffp-contract=fast \
  -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-psabi $(WERROR)
ARFLAGS = cr

noinst_LIBRARIES = libsobolab.a
libsobolab_a_SOURCES = $(library_files)
EXTRA_libsobolab_a_DEPENDENCIES = $(srcdir)/files.am
libraries = libsobolab.a $(BLAS_LIBS) $(DEPENDENCY_LIBS) -lm

# The whole product is one Lua module. The executable only starts Lua and loads it.
programdir = $(pkglibdir)
program_PROGRAMS = sobolab sobolab.so
sobolab_so_SOURCES = $(binding_files)
sobolab_so_LDFLAGS = -shared -Wl,-z,nodelete
sobolab_so_LDADD = $(libraries)

# It holds the version. Written as a variable, so that automake keeps its own rule for the object.
version_object = src/bind/system.$(OBJEXT)
$(version_object): $(srcdir)/configure.ac

sobolab_SOURCES = src/main.c
sobolab_LDADD = $(LUA_LIBS)
sobolab_LINK = $(CCLD) $(CFLAGS) $(LDFLAGS) -o $@

luamoduledir = $(libdir)/lua/5.4
completiondir = $(datadir)/bash-completion/completions
manualdir = $(docdir)/manual

nobase_dist_pkgdata_DATA = $(shipped_files)
nobase_dist_pkgdata_SCRIPTS = $(example_programs)
dist_doc_DATA = README.md CHANGELOG.md COPYING NOTICE
dist_manual_DATA = $(manual_files)
nodist_man1_MANS = sobolab.1
completion_DATA = completion/sobolab
EXTRA_DIST = $(other_files) build-aux/list-files .ci/run .clang-format .clang-tidy .luacheckrc \
  .luarc.json lua/types.lua
CLEANFILES = sobolab.1 completion/sobolab folders.stamp $(tidy_sources:.c=.tidy)

# In a git clone, files come and go. The list is rewritten only when it changes.
$(srcdir)/files.am: always
	@test ! -e $(srcdir)/.git || { cd $(srcdir) && build-aux/list-files; }

# The executable finds the module beside itself, and the module finds lua/ and scripts/ likewise.
program: $(program_PROGRAMS) folders.stamp
folders.stamp:
	$(AM_V_GEN)for folder in lua scripts; do \
	  test -e $$folder || $(LN_S) $(srcdir)/$$folder . || exit; done; touch $@
distclean-local:
	for folder in lua scripts; do test ! -h $$folder || rm $$folder; done

sobolab.1: scripts/lib/manual.lua $(program_PROGRAMS) folders.stamp $(shipped_files)
	$(AM_V_GEN)./sobolab $(srcdir)/scripts/lib/manual.lua >$@.new && mv $@.new $@
completion/sobolab: scripts/lib/completion.lua scripts/lib/completion.bash sobolab.1
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ./sobolab $(srcdir)/scripts/lib/completion.lua >$@.new \
	  && mv $@.new $@

# An installed copy has the same layout, through relative links. No path is compiled in, so the
# prefix may be given as late as `make install`, and the copy may be moved.
link = ln --symbolic --relative --force --no-target-directory
install-data-hook:
	$(MKDIR_P) "$(DESTDIR)$(bindir)" "$(DESTDIR)$(luamoduledir)"
	$(link) "$(DESTDIR)$(programdir)/sobolab" "$(DESTDIR)$(bindir)/sobolab"
	$(link) "$(DESTDIR)$(programdir)/sobolab.so" "$(DESTDIR)$(luamoduledir)/sobolab.so"
	$(link) "$(DESTDIR)$(pkgdatadir)/lua" "$(DESTDIR)$(programdir)/lua"
	$(link) "$(DESTDIR)$(pkgdatadir)/scripts" "$(DESTDIR)$(programdir)/scripts"
uninstall-hook:
	rm -f "$(DESTDIR)$(bindir)/sobolab" "$(DESTDIR)$(luamoduledir)/sobolab.so" \
	  "$(DESTDIR)$(programdir)/lua" "$(DESTDIR)$(programdir)/scripts"
	for folder in "$(DESTDIR)$(programdir)" "$(DESTDIR)$(pkgdatadir)" "$(DESTDIR)$(docdir)"; do \
	  test ! -d "$$folder" || find "$$folder" -type d -empty -delete; done

check_PROGRAMS = $(core_tests)
LDADD = $(libraries) $(CMOCKA_LIBS)
TESTS = $(core_tests) $(lua_tests)
TEST_EXTENSIONS = .lua
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
LUA_LOG_DRIVER = $(LOG_DRIVER)
LUA_LOG_COMPILER = ./sobolab $(srcdir)/tests/support/run.lua
AM_TESTS_ENVIRONMENT = unset LANGUAGE NO_COLOR SOBOLAB_GLYPHS SOBOLAB_HISTORY SOBOLAB_TRACE; \
  export CMOCKA_MESSAGE_OUTPUT=TAP OMP_WAIT_POLICY=passive LC_ALL=C.UTF-8 TERM=xterm;

# One clang-tidy run a file, so that `make -j tidy` spreads them and skips what has not changed.
tidy_sources = $(library_files) $(binding_files) src/main.c $(core_tests:=.c)
tidy: $(tidy_sources:.c=.tidy)
SUFFIXES = .tidy
.c.tidy:
	$(AM_V_GEN)clang-tidy --quiet $< -- $(DEFS) $(AM_CPPFLAGS) -std=c11 $(OPENMP_CFLAGS) \
	  && $(MKDIR_P) $(@D) && touch $@
.PHONY: always program tidy
