#pragma once

#include "app/provenance.hpp"
#include "io/output/run_folder.hpp"
#include "study/study.hpp"

namespace eofcast::app {

/// Drafts modes.nc, weights.nc, training.csv and search.csv, as far as the study has something for them.
void write_workings(const Study& study, const Series& record, const Provenance& provenance, io::RunFolder& folder);

}  // namespace eofcast::app
