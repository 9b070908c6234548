package dev.berth.kube.specs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.berth.core.queue.spec.Amount;
import java.util.Map;
import java.util.TreeMap;

/** Reads the size of a cluster as someone typed it. */
public final class Capacities {
  private Capacities() {}

  /** Millicores for cpu, else whole units. Throws {@link IllegalArgumentException}. */
  public static Map<String, Long> parse(Map<String, String> typed) {
    Map<String, JsonNode> texts = new TreeMap<>();
    typed.forEach((resource, text) -> texts.put(resource.strip(), new TextNode(text.strip())));
    Map<String, Long> units = new TreeMap<>();
    Amounts.parse("the capacity", texts)
        .forEach(
            (resource, amount) -> {
              if (!(amount instanceof Amount.Quantity quantity)) {
                throw new IllegalArgumentException(
                    "the capacity of %s must be a quantity".formatted(resource));
              }
              units.put(resource, quantity.value());
            });
    return units;
  }
}
