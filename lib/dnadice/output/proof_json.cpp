#include "dnadice/output/proof_json.hpp"

namespace dnadice::output {
namespace {

void write_list(output_file& out, const auto& items, std::string_view separator, auto write_item) {
  out.write("[");
  for (const auto& item : items) {
    if (&item != &items.front()) out.write(separator);
    write_item(item);
  }
  out.write("]");
}

void write_proof(output_file& out, const homotopy::proof& proof) {
  const auto quoted = [&](const std::string& text) { out.print("\"{}\"", text); };
  out.print("\n{{\"about\": \"{}\",\n\"assignments\": ", proof.about);
  write_list(out, proof.equations.assignments, ",\n  ", quoted);
  out.write(",\n\"equations\": ");
  write_list(out, proof.equations.outputs[0], ", ", quoted);
  out.write(",\n\"p\": ");
  write_list(out, proof.equations.outputs[1], ", ", quoted);
  out.write(",\n\"q\": ");
  write_list(out, proof.parameters, ", ",
             [&](const auto& value) { out.print("{}", value.real()); });
  out.write(",\n\"solutions\": ");
  write_list(out, proof.solutions, ",\n  ", [&](const homotopy::certificate& solution) {
    out.print(R"({{"real": {}, "x": )", solution.is_real);
    write_list(out, solution.box, ", ", [&](const homotopy::enclosure& disc) {
      out.print("[{}, {}, {}]", disc.centre.real(), disc.centre.imag(), disc.radius);
    });
    out.write("}");
  });
  out.write("}");
}

}  // namespace

void write_proofs(output_file& out, std::span<const homotopy::proof> proofs) {
  out.write(R"({"systems": )");
  write_list(out, proofs, ",", [&](const auto& proof) { write_proof(out, proof); });
  out.write("}\n");
}

}  // namespace dnadice::output
