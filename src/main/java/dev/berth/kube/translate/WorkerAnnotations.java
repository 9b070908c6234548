package dev.berth.kube.translate;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.ExpectedPods;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.kube.translate.fields.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts what a driver says of its workers into Berth's own keys, in the form that the core reads.
 */
final class WorkerAnnotations {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern QUANTITY =
      Pattern.compile(
          "([0-9]{1,20}([.][0-9]{0,20})?|[.][0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?");
  private static final int MOST_RESOURCES = 32;
  private static final Map<String, String> PALANTIR_RESOURCES =
      Map.of(Resources.CPU, "spark-executor-cpu", Resources.MEMORY, "spark-executor-mem");

  private WorkerAnnotations() {}

  /** Berth's own keys win, and stay as written if they cannot be read, to be quoted in a reason. */
  static void copy(Map<String, String> all, Map<String, String> kept) {
    if (kept.containsKey(Keys.WORKERS) || kept.containsKey(Keys.WORKER_REQUESTS)) {
      kept.computeIfPresent(Keys.WORKER_REQUESTS, (key, text) -> normalised(text));
    } else if (!fromTaskGroups(all, kept)) {
      fromPalantir(all, kept);
    }
  }

  private static String normalised(String text) {
    Map<String, String> amounts = new HashMap<>();
    for (String part : text.strip().split("[,\\n]", -1)) {
      String[] pair = part.split("[=:]", -1);
      if (!part.isBlank() && (pair.length != 2 || amounts.put(pair[0].strip(), pair[1]) != null)) {
        return text;
      }
    }
    String requests = requestsOf(amounts);
    return requests == null ? text : requests;
  }

  /** The workers are the one task group with members that is not the pod's own. */
  private static boolean fromTaskGroups(Map<String, String> all, Map<String, String> kept) {
    String json = all.get(Frameworks.YUNIKORN_SIZE);
    if (json == null) {
      return false;
    }
    List<JsonNode> others = new ArrayList<>();
    try {
      for (JsonNode group : JSON.readTree(json)) {
        if (group.path("minMember").asInt() > 0
            && !group.path("name").asText().equals(all.get(Frameworks.YUNIKORN_TASK_GROUP))) {
          others.add(group);
        }
      }
    } catch (JsonProcessingException unreadable) {
      return false;
    }
    if (others.size() != 1) {
      return false;
    }
    Map<String, String> amounts = new HashMap<>();
    others
        .get(0)
        .path("minResource")
        .properties()
        .forEach(each -> amounts.put(each.getKey(), each.getValue().asText()));
    return declare(others.get(0).path("minMember").asText(), amounts, kept);
  }

  private static void fromPalantir(Map<String, String> all, Map<String, String> kept) {
    String count =
        all.get(
            Boolean.parseBoolean(all.get("spark-dynamic-allocation-enabled"))
                ? "spark-dynamic-allocation-min-executor-count"
                : "spark-executor-count");
    if (count != null) {
      Map<String, String> amounts = new HashMap<>();
      PALANTIR_RESOURCES.forEach((name, key) -> amounts.put(name, all.getOrDefault(key, "0")));
      declare(count.strip(), amounts, kept);
    }
  }

  /** Another scheduler's keys that cannot be read declare nothing. */
  private static boolean declare(
      String count, Map<String, String> amounts, Map<String, String> kept) {
    String requests = requestsOf(amounts);
    if (requests == null || !count.matches("[0-9]{1,5}")) {
      return false;
    }
    kept.put(Keys.WORKERS, count);
    kept.put(Keys.WORKER_REQUESTS, requests);
    return true;
  }

  private static @Nullable String requestsOf(Map<String, String> amounts) {
    if (amounts.size() > MOST_RESOURCES) {
      return null;
    }
    Map<String, BigDecimal> values = new HashMap<>();
    for (Map.Entry<String, String> amount : amounts.entrySet()) {
      String text = amount.getValue() == null ? "" : amount.getValue().strip();
      if (!QUANTITY.matcher(text).matches()) {
        return null;
      }
      values.put(amount.getKey(), Quantities.value(new Quantity(text)));
    }
    String requests = ExpectedPods.write(Quantities.resources(values, Quantities.MOST_FOR_A_POD));
    return ExpectedPods.read(requests) == null ? null : requests;
  }
}
