package dev.berth.importer.volcano;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.berth.importer.Import;
import dev.berth.importer.objects.Evictions;
import dev.berth.importer.objects.Field;
import dev.berth.importer.objects.SourceObjects;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What {@code volcano-scheduler.conf} says, if its ConfigMap is in the input. */
record SchedulerConfig(boolean isKnown, Set<String> actions, Set<String> plugins) {
  private static final String KEY = "volcano-scheduler.conf";

  /** Those whose work Berth or kube-scheduler does anyway. */
  private static final Set<String> MATCHED =
      Set.of(
          "priority",
          "gang",
          "conformance",
          "predicates",
          "proportion",
          "capacity",
          "pdb",
          "enqueue",
          "allocate",
          "backfill",
          "reclaim",
          "preempt");

  static SchedulerConfig read(SourceObjects objects, Import result) {
    List<Field> maps =
        objects.take(it -> it.kind().equals("ConfigMap") && it.object().path("data").has(KEY));
    if (maps.isEmpty()) {
      return new SchedulerConfig(false, Set.of(), Set.of());
    }
    if (maps.size() > 1) {
      throw maps.get(1)
          .invalid("it is a second ConfigMap with " + KEY + ": give only the one in use");
    }
    Field text = maps.get(0).at("data", KEY);
    JsonNode config;
    try {
      config = new YAMLMapper().readTree(text.text());
    } catch (JsonProcessingException malformed) {
      throw text.invalid("is not valid YAML");
    }
    Set<String> actions =
        new TreeSet<>(List.of(config.path("actions").asText().strip().split("\\s*,\\s*", -1)));
    Set<String> plugins = new TreeSet<>();
    config
        .path("tiers")
        .forEach(tier -> tier.path("plugins").forEach(it -> plugins.add(it.path("name").asText())));
    Stream.concat(actions.stream(), plugins.stream())
        .filter(name -> !name.isEmpty() && !MATCHED.contains(name))
        .forEach(
            name ->
                result.leaveOut(
                    KEY + ": " + name,
                    "Berth has no plugins or actions. See the policy's order and placement"));
    return new SchedulerConfig(true, actions, plugins);
  }

  boolean mayReclaim() {
    return !isKnown || actions.contains("reclaim");
  }

  void writeEvictions(ObjectNode policy, Import result) {
    boolean preempts = actions.contains("preempt");
    Evictions.write(mayReclaim() || preempts, isKnown && mayReclaim() && preempts, policy, result);
  }
}
