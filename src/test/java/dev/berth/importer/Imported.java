package dev.berth.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.core.queue.Outline;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.ManifestReader;
import dev.berth.kube.proposal.TreeCheck;
import dev.berth.kube.specs.Capacities;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.FieldValidateable.Validation;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What an import that must have succeeded printed, read back as the service would read it. */
record Imported(List<Manifest> manifests, String report) {
  static Imported by(String... args) {
    Cli run = Cli.run(Stream.concat(Stream.of("import"), Stream.of(args)).toArray(String[]::new));
    Imported imported =
        new Imported(ManifestReader.read("output", run.output().getBytes(UTF_8)), run.err());
    assertThat(TreeCheck.ofWholeTree(imported.manifests).notes()).isEmpty();
    return imported;
  }

  List<String> queueNames() {
    return manifests.stream().filter(m -> m.kind().equals("Queue")).map(Manifest::name).toList();
  }

  /** A field of a Queue's spec as JSON in single quotes, or nothing if it is absent. */
  String queue(String name, String pointer) {
    return field("Queue", name, pointer);
  }

  String partition(String name, String pointer) {
    return field("Partition", name, pointer);
  }

  String policy(String pointer) {
    return field("SchedulingPolicy", "default", pointer);
  }

  /** Each queue's guarantee and maximum of one resource, on a cluster that has this much of it. */
  Map<String, String> shares(String resource, String capacity) {
    Map<String, String> shares = new TreeMap<>();
    for (Outline.Row row :
        Outline.of(
            TreeCheck.ofWholeTree(manifests).inForce(),
            Capacities.parse(Map.of(resource, capacity)))) {
      String max = row.max().get(resource);
      shares.put(
          row.name(),
          row.guarantee().getOrDefault(resource, "0") + (max == null ? "" : " to " + max));
    }
    return shares;
  }

  /** Strictly, so that a field which the CRD lacks is an error. Nothing is stored. */
  void dryRunOn(Cluster cluster) {
    KubernetesClient client = cluster.client();
    for (Manifest manifest : manifests) {
      GenericKubernetesResource object =
          client
              .getKubernetesSerialization()
              .convertValue(manifest.object(), GenericKubernetesResource.class);
      assertThat(client.resource(object).dryRun().fieldValidation(Validation.STRICT).create())
          .extracting(accepted -> accepted.getMetadata().getName())
          .isEqualTo(manifest.name());
    }
  }

  void applyTo(Cluster cluster) {
    KubernetesClient client = cluster.client();
    for (Manifest manifest : manifests) {
      client
          .resource(
              client
                  .getKubernetesSerialization()
                  .convertValue(manifest.object(), GenericKubernetesResource.class))
          .fieldValidation(Validation.STRICT)
          .create();
    }
  }

  private String field(String kind, String name, String pointer) {
    JsonNode spec =
        manifests.stream()
            .filter(manifest -> manifest.kind().equals(kind) && manifest.name().equals(name))
            .findFirst()
            .orElseThrow(() -> new AssertionError("no " + name + " among " + queueNames()))
            .object()
            .path("spec");
    return spec.at(pointer).toString().replace('"', '\'');
  }
}
