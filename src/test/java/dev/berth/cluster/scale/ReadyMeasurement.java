package dev.berth.cluster.scale;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.cluster.Gpus;
import dev.berth.cluster.Metrics;
import dev.berth.core.speed.RealisticPods;
import dev.berth.kube.translate.Manifests;
import dev.berth.sandbox.BerthLaunch;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Programs;
import dev.berth.sandbox.Requests;
import dev.berth.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.storage.CSINode;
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
  private static final int NODES = Integer.getInteger("berth.nodes", 5_000);
  private static final int GPUS_OF_A_NODE = 8;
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
          pod -> claimsOf(pod).uid(),
          pod -> claimsOf(pod).device(),
          ReadyMeasurement::jobOf,
          ReadyMeasurement::namespaceOf,
          ReadyMeasurement::nodeOf);

  @Test
  void readsEveryPodInHalfAGibibyte() throws Exception {
    measure("-Xmx512m", 0, 0);
  }

  /** The heap is what the chart's default limit gives. */
  @Test
  void readsTheirClaimsTooInTheChartsMemory() throws Exception {
    measure(
        "-Xmx716m",
        Integer.getInteger("berth.volumeClaims", 25_000),
        Integer.getInteger("berth.deviceClaims", 25_000));
  }

  /** The first pods each have a GPU, and the next each a volume. */
  private static void measure(String heap, int volumes, int devices) throws Exception {
    assertThat(devices).as("device claims").isBetween(0, NODES * GPUS_OF_A_NODE);
    assertThat(volumes).as("volume claims").isBetween(0, PODS - devices);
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
                          .gpus(devices > 0 ? 0 : GPUS_OF_A_NODE)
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
      storeDevices(sandbox, devices);
      storeVolumes(sandbox, devices, devices + volumes);
      store(sandbox, devices + volumes, PODS, ReadyMeasurement::placeOf, ReadyMeasurement::json);

      for (int run = 0; run < 2; run++) {
        long start = System.nanoTime();
        Component berth =
            sandbox.startBerth(
                "berth-" + run,
                BerthLaunch.onFreePorts()
                    .withJavaOptions(
                        heap, "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError", "-Xlog:gc"));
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
            "%d pods of %d bytes, %d volume claims and %d device claims, with %s: ready after %.1f s and %.1f s of CPU, with %s MiB live%n",
            PODS,
            json(0).length(),
            volumes,
            devices,
            heap,
            took.toMillis() / 1e3,
            cpu.toMillis() / 1e3,
            live);

        await()
            .untilAsserted(
                () ->
                    assertThat(sandbox.get(berth.url("/metrics")))
                        .contains("berth_queue_bound_pods{queue=\"default\"} " + PODS));
        if (devices > 0) {
          assertThat(
                  Metrics.parse(sandbox.get(berth.url("/metrics")))
                      .value("berth_queue_usage", "resource", FakeNode.GPU))
              .isEqualTo(devices);
        }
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

  private static void storeDevices(Sandbox sandbox, int end) throws Exception {
    if (end > 0) {
      sandbox.createAll(List.of(Gpus.deviceClass()));
      sandbox.createAll(
          IntStream.range(0, NODES).mapToObj(i -> Gpus.slice(nodeOf(i), GPUS_OF_A_NODE)).toList());
    }
    store(
        sandbox,
        0,
        end,
        i -> placeOf("/apis/resource.k8s.io/v1", "resourceclaims", i),
        i -> claimsOf(i).resourceClaim());
    store(sandbox, 0, end, ReadyMeasurement::placeOf, i -> claimsOf(i).withDevice(json(i)));
  }

  private static void storeVolumes(Sandbox sandbox, int first, int end) throws Exception {

    sandbox.createAll(
        IntStream.range(0, first < end ? NODES : 0)
            .mapToObj(
                i ->
                    Manifests.read(
                        String.format(
                            "{metadata: {name: %1$s}, spec: {drivers: [{name: %2$s, nodeID: %1$s, allocatable: {count: 25}}]}}",
                            nodeOf(i), StoredClaims.DRIVER),
                        CSINode.class))
            .toList());
    store(
        sandbox,
        first,
        end,
        i -> placeOf("/api/v1", "persistentvolumeclaims", i),
        i -> claimsOf(i).persistentVolumeClaim());
    store(
        sandbox,
        first,
        end,
        i -> new Place("/api/v1", "persistentvolumes", "", claimsOf(i).volume()),
        i -> claimsOf(i).persistentVolume());
    store(
        sandbox,
        first,
        end,
        i -> new Place("/apis/storage.k8s.io/v1", "volumeattachments", "", claimsOf(i).volume()),
        i -> claimsOf(i).volumeAttachment());
    store(sandbox, first, end, ReadyMeasurement::placeOf, i -> claimsOf(i).withVolume(json(i)));
  }

  /**
   * Straight into etcd, since the API server would take a quarter of an hour to create them. The
   * API server encodes the first, and the others are copies with other names of the same length.
   */
  private static void store(
      Sandbox sandbox, int first, int end, IntFunction<Place> places, IntFunction<String> json)
      throws Exception {
    if (first == end) {
      return;
    }
    Etcd etcd =
        new Etcd(
            sandbox.components().get(0),
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    etcd.put(Map.of(places.apply(first).key(), json.apply(first)));
    awaitCached(sandbox, places.apply(first));
    new Requests(sandbox.client())
        .patch(
            places.apply(first).path(),
            Map.of("metadata", Map.of("annotations", Map.of("stored", "again"))));
    String template = etcd.get(places.apply(first).key());
    assertThat(template).as("in protobuf").startsWith("k8s");
    for (int batch = first; batch < end; batch += PUTS_AT_ONCE) {
      Map<String, String> copies = new LinkedHashMap<>();
      for (int i = batch; i < Math.min(end, batch + PUTS_AT_ONCE); i++) {
        String copy = template;
        for (IntFunction<String> part : PARTS) {
          copy = copy.replace(part.apply(first), part.apply(i));
        }
        copies.put(places.apply(i).key(), copy);
      }
      etcd.put(copies);
    }
    awaitCached(sandbox, places.apply(end - 1));
  }

  private static void awaitCached(Sandbox sandbox, Place place) {
    URI cached = sandbox.apiServer().url(place.path() + "?resourceVersion=0");
    await()
        .atMost(Duration.ofMinutes(10))
        .ignoreExceptions()
        .until(() -> sandbox.get(cached).contains(place.name()));
  }

  /** Where an object is. Its namespace is empty if it has none. */
  private record Place(String api, String kind, String namespace, String name) {
    String path() {
      return api
          + (namespace.isEmpty() ? "" : "/namespaces/" + namespace)
          + "/"
          + kind
          + "/"
          + name;
    }

    String key() {
      return "/registry/" + kind + (namespace.isEmpty() ? "" : "/" + namespace) + "/" + name;
    }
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

  private static Place placeOf(int pod) {
    return new Place("/api/v1", "pods", namespaceOf(pod), nameOf(pod));
  }

  private static Place placeOf(String api, String kindOfClaim, int pod) {
    return new Place(api, kindOfClaim, namespaceOf(pod), claimsOf(pod).claim());
  }

  private static StoredClaims claimsOf(int pod) {
    return new StoredClaims(
        namespaceOf(pod), nameOf(pod), nodeOf(pod), "gpu-" + pod / NODES % GPUS_OF_A_NODE);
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
