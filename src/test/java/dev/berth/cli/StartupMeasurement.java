package dev.berth.cli;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import dev.berth.tls.Certificate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How long {@code kubectl berth} takes, from its start to its exit. */
@RealCluster
class StartupMeasurement {
  private static final int RUNS = 7;

  @Test
  void commands(Cluster cluster, @TempDir Path home) throws IOException {
    Workstation user = Workstation.at(home, cluster);
    Map<String, String> environment =
        Map.of("KUBECONFIG", cluster.sandbox().kubeconfig().toString());
    try (var kubelet =
        new ForwardingKubelet(Certificate.forName("n1", home), cluster.berthLaunch().port())) {
      cluster.create(kubelet.node(FakeNode.named("n1").gpus(2)));
      new Installed(cluster, "berth").withReplicas("n1", "berth-a").ledBy("berth-a");
      Workload huge = Workload.named("lab", "huge").gpus(4);
      cluster.create(huge.pod());
      cluster.awaitEvent(huge, "TooBig");

      for (String command :
          new String[] {
            "why huge -n lab",
            "workloads -A",
            "why huge -n lab --server " + cluster.berthLaunch().url(),
            "why huge -n lab --berth-namespace berth",
            "why huge -n lab --berth-namespace nowhere"
          }) {
        long[] millis = new long[RUNS];
        for (int run = 0; run < RUNS; run++) {
          long start = System.nanoTime();
          user.kubectl(environment, ("berth " + command).split(" ")).output();
          millis[run] = (System.nanoTime() - start) / 1_000_000;
        }
        Arrays.sort(millis);
        System.out.printf(
            "%s: median %d ms and worst %d ms%n", command, millis[RUNS / 2], millis[RUNS - 1]);
      }
    }
  }
}
