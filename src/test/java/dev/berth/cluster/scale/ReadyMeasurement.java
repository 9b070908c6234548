package dev.berth.cluster.scale;

import java.net.URI;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import java.util.List;
import dev.berth.core.speed.RealisticPods;
import java.time.Duration;
import java.time.Instant;
import dev.berth.sandbox.FakeNode;
import static org.assertj.core.api.Assertions.assertThat;
import dev.berth.sandbox.Programs;
import java.util.StringJoiner;
import dev.berth.sandbox.Sandbox;
import java.nio.file.Files;
import dev.berth.sandbox.BerthLaunch;
import dev.berth.sandbox.Component;
import java.util.Base64;
import java.nio.file.Path;
import io.fabric8.kubernetes.api.model.Node;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import static org.awaitility.Awaitility.await;
import static java.nio.charset.StandardCharsets.UTF_8;

/** How long Berth takes to read a cluster of 150,000 pods, in a small heap. */
class ReadyMeasurement {
  private static final int NODES = 5_000;
  private static final int PODS = Integer.getInteger("berth.pods", 150_000);
  private static final int PUTS_AT_ONCE = 100;
  private static final Instant CREATED = Instant.parse("2025-01-01T00:00:00Z");
  private static final Pattern LIVE_MIB = Pattern.compile("Pause Full.*->(\\d+)M");

  @Test
  void isReadyWithinAMinuteInHalfAGibibyte() throws Exception {
    try (Sandbox sandbox = Sandbox.start(Programs.find(System.err::println))) {
      sandbox.stopKubeletAndControllers();
      List<Node> nodes = FakeNode.racks(NODES / 40, 40, node -> node.cpu("64").memory("512Gi").gpus(8));
      sandbox.createAll(nodes);
      long bytes = store(sandbox, nodes);

      for (int run = 0; run < 2; run++) {
        long start = System.nanoTime();
        Component berth = sandbox.startBerth("berth-" + run, BerthLaunch.onFreePorts().withJavaOptions("-Xmx512m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError", "-Xlog:gc"));
        Duration took = Duration.ofNanos(System.nanoTime() - start);
        Duration cpu = berth.cpuTime();
        Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
        assertThat(new ProcessBuilder(jcmd.toString(), Long.toString(berth.process().pid()), "GC.run").start().waitFor()).isZero();
        List<String> live = LIVE_MIB.matcher(Files.readString(berth.log())).results().map(it -> it.group(1)).toList();
        System.out.printf("%d pods of %d bytes: ready after %.1f s and %.1f s of CPU, with %s MiB live%n", PODS, bytes / PODS, took.toMillis() / 1e3, cpu.toMillis() / 1e3, live);

        await().untilAsserted(() -> assertThat(sandbox.get(berth.url("/metrics"))).contains("berth_queue_bound_pods{queue=\"default\"} " + PODS));
        assertThat(took).isLessThan(Duration.ofMinutes(1));
        berth.kill();
      }
    }
  }

  /** Straight into etcd, since the API server would take a quarter of an hour to create them. */
  private static long store(Sandbox sandbox, List<Node> nodes) throws Exception {
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    URI etcd = sandbox.components().get(0).url("/v3/kv/txn");
    long bytes = 0;
    for (int first = 0; first < PODS; first += PUTS_AT_ONCE) {
      StringJoiner puts = new StringJoiner(",", "{\"success\":[", "]}");
      for (int i = first; i < first + PUTS_AT_ONCE; i++) {
        String pod = RealisticPods.json(namespaceOf(i), jobOf(i), i % 16, nodes.get(i % NODES).getMetadata().getName(), CREATED.plusSeconds(i));
        bytes += pod.length();
        puts.add("{\"requestPut\":{\"key\":\"%s\",\"value\":\"%s\"}}".formatted(base64("/registry/pods/" + namespaceOf(i) + "/" + nameOf(i)), base64(pod)));
      }
      HttpResponse<String> reply = http.send(HttpRequest.newBuilder(etcd).POST(HttpRequest.BodyPublishers.ofString(puts.toString())).build(), HttpResponse.BodyHandlers.ofString());
      assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    }
    URI cached = sandbox.apiServer().url("/api/v1/namespaces/%s/pods/%s?resourceVersion=0".formatted(namespaceOf(PODS - 1), nameOf(PODS - 1)));
    await().atMost(Duration.ofMinutes(10)).pollInterval(Duration.ofSeconds(1)).ignoreExceptions().until(() -> sandbox.get(cached).contains("Running"));
    return bytes;
  }

  private static String namespaceOf(int pod) { return "team-" + pod / 16 % 50; }

  private static String jobOf(int pod) { return "train-" + pod / 16; }

  private static String nameOf(int pod) { return jobOf(pod) + "-" + pod % 16; }

  private static String base64(String text) { return Base64.getEncoder().encodeToString(text.getBytes(UTF_8)); }
}
