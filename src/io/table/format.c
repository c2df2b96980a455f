#include "io/table/format.h"

#include <string.h>

#define BYTES(text) text, sizeof(text) - 1
#define FOREIGN(advice)                                                                            \
  { SL_FORMAT_FOREIGN, advice }

#define MATLAB "a MATLAB file; in MATLAB, export the runs with writetable(runs, \"runs.csv\")"
#define R_DATA                                                                                     \
  "an R data file; in R, load it and export the runs with write.csv(runs, \"runs.csv\")"
#define FROM_PANDAS(reader) "; export it with pandas." reader "(FILE).to_csv(\"runs.csv\")"
#define FROM_XARRAY "; export the runs as CSV, as with xarray's to_dataframe().to_csv(\"runs.csv\")"
#define PSUADE                                                                                     \
  "a PSUADE file; in psuade, load it and export it with write_std, then delete the line of "       \
  "counts "                                                                                        \
  "above the runs"

/* Each is long enough that no table's header starts with it: PAR1 alone is a fair name. */
static const struct {
  size_t offset;
  const char *bytes;
  size_t count;
  sl_format format;
} signatures[] = {
    {0, BYTES("\x1f\x8b"), {SL_FORMAT_GZIP, NULL}},
    {4, BYTES("1AY&SY"), {SL_FORMAT_COMPRESSED, NULL}},
    {0, BYTES("\3757zXZ\0"), {SL_FORMAT_COMPRESSED, NULL}},
    {0, BYTES("\x28\xb5\x2f\xfd"), {SL_FORMAT_COMPRESSED, NULL}},
    {0, BYTES("PK\3\4"), {SL_FORMAT_ZIP, NULL}},
    {0, BYTES("\x93NUMPY"), {SL_FORMAT_NPY, NULL}},
    {0, BYTES("\xd0\xcf\x11\xe0"),
     FOREIGN("an Excel 97-2003 workbook (.xls), or one with a password; save it as .xlsx, without "
             "a password, or as CSV UTF-8")},
    {0, BYTES("MATLAB 5.0 MAT-file"), FOREIGN(MATLAB)},
    {0, BYTES("MATLAB 7.3 MAT-file"), FOREIGN(MATLAB)},
    {0, BYTES("RDX2\nX\n"), FOREIGN(R_DATA)},
    {0, BYTES("RDX3\nX\n"), FOREIGN(R_DATA)},
    {0, BYTES("RDA2\nA\n"), FOREIGN(R_DATA)},
    {0, BYTES("RDA3\nA\n"), FOREIGN(R_DATA)},
    {0, BYTES("X\n\0\0\0"), FOREIGN(R_DATA)},
    {0, BYTES("PAR1\x15"), FOREIGN("a Parquet file" FROM_PANDAS("read_parquet"))},
    {0, BYTES("ARROW1\0"), FOREIGN("a Feather file" FROM_PANDAS("read_feather"))},
    {0, BYTES("\x80\4\x95"), FOREIGN("a Python pickle" FROM_PANDAS("read_pickle"))},
    {0, BYTES("\x80\5\x95"), FOREIGN("a Python pickle" FROM_PANDAS("read_pickle"))},
    {0, BYTES("\x89HDF\r\n"), FOREIGN("an HDF5 or netCDF file" FROM_XARRAY)},
    {0, BYTES("CDF\1"), FOREIGN("a netCDF file" FROM_XARRAY)},
    {0, BYTES("CDF\2"), FOREIGN("a netCDF file" FROM_XARRAY)},
    {0, BYTES("SQLite format 3\0"),
     FOREIGN("an SQLite database; export the runs with sqlite3 -header -csv FILE QUERY")},
    {0, BYTES("PSUADE_IO"), FOREIGN(PSUADE)},
    {0, BYTES("7z\xbc\xaf"), FOREIGN("a 7-Zip archive; unpack it, and name the table")},
    {257, BYTES("ustar\0"), FOREIGN("a tar archive; unpack it, and name the table")},
    {257, BYTES("ustar  \0"), FOREIGN("a tar archive; unpack it, and name the table")},
};

sl_format sl_format_of(const char *head, size_t count) {
  for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
    if (signatures[i].offset + signatures[i].count <= count &&
        memcmp(head + signatures[i].offset, signatures[i].bytes, signatures[i].count) == 0)
      return signatures[i].format;
  return (sl_format){SL_FORMAT_TEXT, NULL};
}
