tenure_layer(tenure_check_costs
  SOURCES advice.cpp as_html.cpp as_json.cpp as_text.cpp by_line.cpp counted_kernel.cpp counter.cpp
    counts.cpp kernel_cost.cpp picture.cpp request.cpp source_hints.cpp tally_sheet.cpp turns.cpp
    words.cpp
  USES tenure_check_words tenure_hints nlohmann_json::nlohmann_json)
# -O2 alone leaves the loops over lanes scalar.
target_compile_options(tenure_check_costs PRIVATE -ftree-vectorize)
