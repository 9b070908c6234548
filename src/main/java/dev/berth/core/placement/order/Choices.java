package dev.berth.core.placement.order;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What decided the nodes of the placer's latest search. Most searches are never asked. */
public final class Choices {
  private record Choice(Node node, Supplier<List<DecidingKey>> keys) {}

  private Map<Pod, Choice> latest = new HashMap<>();
  private @Nullable DecidingKey rackOfGang;
  private Function<Node, List<DecidingKey>> levelsOfGang = node -> List.of();

  public static DecidingKey key(String level, Domain chosen, String diagnostic) {
    return DecidingKey.of(level, chosen.name(), diagnostic);
  }

  public static List<DecidingKey> ahead(DecidingKey first, List<DecidingKey> rest) {
    List<DecidingKey> keys = new ArrayList<>(rest.size() + 1);
    keys.add(first);
    keys.addAll(rest);
    return keys;
  }

  public void clear() {
    latest = new HashMap<>(2);
    rackOfGang = null;
    levelsOfGang = node -> List.of();
  }

  /** Returns what brings these choices back, after searches whose results were not used. */
  public Runnable restorer() {
    Map<Pod, Choice> choices = latest;
    DecidingKey rack = rackOfGang;
    Function<Node, List<DecidingKey>> levels = levelsOfGang;
    return () -> {
      latest = choices;
      rackOfGang = rack;
      levelsOfGang = levels;
    };
  }

  public void note(Pod pod, Node node, Supplier<List<DecidingKey>> keys) {
    latest.put(pod, new Choice(node, keys));
  }

  public void note(Pod pod, Node node, String diagnostic) {
    note(pod, node, () -> List.of(key("node", node, diagnostic)));
  }

  /** Each of these pods has left its node to another. */
  public void passOn(Map<Pod, Pod> takers) {
    Map<Pod, Choice> before = latest;
    latest = new HashMap<>();
    before.forEach((pod, choice) -> latest.put(takers.getOrDefault(pod, pod), choice));
  }

  /** By these keys the order chose a rack, among those that take the whole gang. */
  public void noteForGang(List<DecidingKey> keys) {
    rackOfGang = keys.stream().filter(Choices::isOfRack).findFirst().orElse(null);
  }

  /** What chose a gang's domains at the levels other than the rack. */
  public void noteLevels(Function<Node, List<DecidingKey>> keys) {
    levelsOfGang = keys;
  }

  /** The keys that chose the rack, the host and the node. Empty if it was not this search. */
  public List<DecidingKey> keysFor(Pod pod, Node node) {
    Choice choice = latest.get(pod);
    if (choice == null || !choice.node().equals(node)) {
      return List.of();
    }
    List<DecidingKey> ofLevels = levelsOfGang.apply(node);
    if (ofLevels.isEmpty()) {
      return choice.keys().get();
    }
    List<DecidingKey> keys = new ArrayList<>(ofLevels);
    choice.keys().get().stream()
        .filter(key -> ofLevels.stream().noneMatch(other -> other.level().equals(key.level())))
        .forEach(keys::add);
    return keys;
  }

  /** The gang's search had settled on the rack before the order was asked. */
  public void noteInRack(Pod pod, Node node, NodeOrder order) {
    note(pod, node, () -> inRack(node, order));
  }

  private List<DecidingKey> inRack(Node node, NodeOrder order) {
    List<DecidingKey> keys = new ArrayList<>(4);
    keys.add(key("rack", node.rack(), "a gang goes to the fewest racks that hold it"));
    if (rackOfGang != null && rackOfGang.chosen().equals(node.rack().name())) {
      keys.add(rackOfGang);
    }
    for (DecidingKey key : order.keysFor(node)) {
      if (!isOfRack(key)) {
        keys.add(key);
      }
    }
    return keys;
  }

  private static boolean isOfRack(DecidingKey key) {
    return key.level().equals("rack");
  }
}
