/* The ranges of a run's FDEs in order of address, in pages of their own. Signal-safe. */
#pragma once

#include "unwind/core/registry/table_scan.h"

/* From the record at `first` to the scan's limit, less than 4 GiB on. If the FDEs are known to
   ascend, only one in every few is listed. Null if out of memory. */
struct sorted_fdes *sorted_fdes_make(struct table_scan *scan, uint64_t first, bool ascends);

/* Accepts null. */
void sorted_fdes_free(struct sorted_fdes *sorted);

/* Finds an FDE that overlaps the range, or sets `fde->record` to 0. Returns false if it cannot
   tell, as where one FDE lies within another. `scan` is a fresh one of the same records. */
bool sorted_fdes_search(const struct sorted_fdes *sorted, struct table_scan *scan, uint64_t start,
                        uint64_t end, struct scanned_fde *fde);
