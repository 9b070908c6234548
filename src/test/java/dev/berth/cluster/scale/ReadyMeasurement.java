package dev.berth.cluster.scale;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.speed.RealisticPods;
import dev.berth.sandbox.BerthLaunch;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Programs;
import dev.berth.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Node;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How long Berth takes to read a cluster of 150,000 pods, in a small heap. */
class ReadyMeasurement {
  private static final int NODES = 5_000;
  private static final int PODS = Integer.getInteger("berth.pods", 150_000);
  private static final int PUTS_AT_ONCE = 100;
  private static final Instant CREATED = Instant.parse("2025-01-01T00:00:00Z");
  private static final Pattern LIVE_MIB = Pattern.compile("Pause Full.*->(\\d+)M");

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<IntFunction<String>> PARTS =
      List.of(
          pod -> Integer.toString(indexOf(pod)),
          pod -> RealisticPods.uidOf(nameOf(pod)),
          pod -> RealisticPods.uidOf(jobOf(pod)),
          ReadyMeasurement::jobOf,
          ReadyMeasurement::namespaceOf,
          ReadyMeasurement::nodeOf);

  @Test
  void readsEveryPodInHalfAGibibyte() throws Exception {
    try (Sandbox sandbox = Sandbox.start(Programs.find(progress -> {}))) {
      sandbox.stopKubeletAndControllers();
      List<Node> nodes =
          IntStream.range(0, NODES)
              .mapToObj(
                  i ->
                      FakeNode.named(nodeOf(i))
                          .rack("rack-" + i / 40)
                          .cpu("64")
                          .memory("512Gi")
                          .gpus(8)
                          .build())
              .toList();
      sandbox.createAll(nodes);
      sandbox.createAll(
          IntStream.range(0, 50)
              .mapToObj(
                  i ->
                      new NamespaceBuilder()
                          .withNewMetadata()
                          .withName(namespaceOf(16 * i))
                          .endMetadata()
                          .build())
              .toList());
      store(sandbox);

      for (int run = 0; run < 2; run++) {
        long start = System.nanoTime();
        Component berth =
            sandbox.startBerth(
                "berth-" + run,
                BerthLaunch.onFreePorts()
                    .withJavaOptions(
                        "-Xmx512m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError", "-Xlog:gc"));
        Duration took = Duration.ofNanos(System.nanoTime() - start);
        Duration cpu = berth.cpuTime();
        Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
        assertThat(
                new ProcessBuilder(jcmd.toString(), Long.toString(berth.process().pid()), "GC.run")
                    .start()
                    .waitFor())
            .isZero();
        List<String> live =
            LIVE_MIB
                .matcher(Files.readString(berth.log()))
                .results()
                .map(it -> it.group(1))
                .toList();
        System.out.printf(
            "%d pods of %d bytes: ready after %.1f s and %.1f s of CPU, with %s MiB live%n",
            PODS, json(0).length(), took.toMillis() / 1e3, cpu.toMillis() / 1e3, live);

        await()
            .untilAsserted(
                () ->
                    assertThat(sandbox.get(berth.url("/metrics")))
                        .contains("berth_queue_bound_pods{queue=\"default\"} " + PODS));
        System.out.println(
            sandbox
                .get(sandbox.apiServer().url("/metrics"))
                .lines()
                .filter(line -> line.matches("apiserver_(cache|storage)_list_total.*pods.*"))
                .toList());
        berth.kill();
      }
    }
  }

  /**
   * Straight into etcd, since the API server would take a quarter of an hour to create them. The
   * API server encodes the first, and the others are copies with other names of the same length.
   */
  private static void store(Sandbox sandbox) throws Exception {
    Etcd etcd =
        new Etcd(
            sandbox.components().get(0),
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    etcd.put(Map.of(keyOf(0), json(0)));
    sandbox
        .client()
        .pods()
        .inNamespace(namespaceOf(0))
        .withName(nameOf(0))
        .patch("{\"metadata\":{\"annotations\":{\"stored\":\"again\"}}}");
    String template = etcd.get(keyOf(0));
    assertThat(template).as("in protobuf").startsWith("k8s");
    for (int first = 0; first < PODS; first += PUTS_AT_ONCE) {
      Map<String, String> pods = new LinkedHashMap<>();
      for (int i = first; i < first + PUTS_AT_ONCE; i++) {
        String pod = template;
        for (IntFunction<String> part : PARTS) {
          pod = pod.replace(part.apply(0), part.apply(i));
        }
        pods.put(keyOf(i), pod);
      }
      etcd.put(pods);
    }
    URI cached =
        sandbox
            .apiServer()
            .url(
                "/api/v1/namespaces/%s/pods/%s?resourceVersion=0"
                    .formatted(namespaceOf(PODS - 1), nameOf(PODS - 1)));
    await()
        .atMost(Duration.ofMinutes(10))
        .pollInterval(Duration.ofSeconds(1))
        .ignoreExceptions()
        .until(() -> sandbox.get(cached).contains("Running"));
  }

  /** A value has one character for each byte. */
  private record Etcd(Component process, HttpClient http) {
    void put(Map<String, String> values) throws Exception {
      call(
          "txn",
          Map.of(
              "success",
              values.entrySet().stream()
                  .map(
                      it ->
                          Map.of(
                              "requestPut",
                              Map.of("key", base64(it.getKey()), "value", base64(it.getValue()))))
                  .toList()));
    }

    String get(String key) throws Exception {
      return new String(
          call("range", Map.of("key", base64(key))).at("/kvs/0/value").binaryValue(), ISO_8859_1);
    }

    private JsonNode call(String method, Object body) throws Exception {
      HttpResponse<String> reply =
          http.send(
              HttpRequest.newBuilder(process.url("/v3/kv/" + method))
                  .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                  .build(),
              HttpResponse.BodyHandlers.ofString());
      assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
      return JSON.readTree(reply.body());
    }
  }

  private static String json(int pod) {
    return RealisticPods.json(namespaceOf(pod), jobOf(pod), indexOf(pod), nodeOf(pod), CREATED);
  }

  private static String keyOf(int pod) {
    return "/registry/pods/" + namespaceOf(pod) + "/" + nameOf(pod);
  }

  private static String namespaceOf(int pod) {
    return "team-" + (10 + pod / 16 % 50);
  }

  private static String jobOf(int pod) {
    return "train-" + (10_000 + pod / 16);
  }

  private static int indexOf(int pod) {
    return 777_700 + pod % 16;
  }

  private static String nameOf(int pod) {
    return jobOf(pod) + "-" + indexOf(pod);
  }

  private static String nodeOf(int pod) {
    return "node-" + (1_000 + pod % NODES);
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(ISO_8859_1));
  }
}
