package dev.berth.cluster.scale;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The files of Alibaba's GPU cluster of 2023, in the directory that a system property names. */
final class AlibabaTrace {
  static final String DIRECTORY = "berth.traces";
  static final String NODES = "openb_node_list_gpu_node.csv";

  private AlibabaTrace() {}

  static List<Node> nodes() throws IOException {
    return read(NODES).stream()
        .map(
            row ->
                FakeNode.named(row.get("sn"))
                    .cpu(row.get("cpu_milli") + "m")
                    .memory(row.get("memory_mib") + "Mi")
                    .gpus(Integer.parseInt(row.get("gpu")))
                    .build())
        .toList();
  }

  static Workload workload(String namespace, String name, CSVRecord row) {
    return Workload.named(namespace, name)
        .cpu(row.get("cpu_milli") + "m")
        .memory(row.get("memory_mib") + "Mi")
        .gpus(Integer.parseInt(row.get("num_gpu")));
  }

  static List<CSVRecord> read(String file) throws IOException {
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
    try (CSVParser rows =
        CSVParser.parse(Path.of(System.getProperty(DIRECTORY), file), UTF_8, format)) {
      return rows.getRecords();
    }
  }
}
