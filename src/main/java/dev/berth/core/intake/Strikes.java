package dev.berth.core.intake;

import dev.berth.core.action.Outbox;
import dev.berth.core.memory.Memory;
import dev.berth.core.memory.Remembering;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.policy.FlakyRule;
import dev.berth.core.pacing.Timers;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts how often each node drops out, and so decides which are flaky. */
public final class Strikes implements Remembering {
  /** One node's strikes that still count, oldest first, and since when it is flaky, if it is. */
  public record Tally(String node, List<Instant> strikes, @Nullable Instant flakySince) {}

  private final ClusterState state;
  private final Timers timers;
  private final Outbox outbox;
  private final BiConsumer<String, @Nullable Tally> onChange;
  private final Map<String, Tally> tallies = new LinkedHashMap<>();

  /** {@code onChange} is given each new tally of a node, or null once it has none. */
  public Strikes(
      ClusterState state,
      Timers timers,
      Outbox outbox,
      BiConsumer<String, @Nullable Tally> onChange) {
    this.state = state;
    this.timers = timers;
    this.outbox = outbox;
    this.onChange = onChange;
  }

  /** Call it before the state hears of the change. {@code next} is null for a deleted node. */
  public void nodeChanges(String name, @Nullable NodeInfo next) {
    Node node = state.topology().node(name);
    // A node that goes down behind a cordon, or after its maintenance time, is under maintenance.
    if (node == null || !node.info().schedulable() || (next != null && next.ready())) {
      return;
    }
    Instant maintenance = node.maintenanceAt();
    if (maintenance != null && !maintenance.isAfter(timers.now())) {
      return;
    }
    outbox.nodeDroppedOut();
    Tally before = tallies.getOrDefault(name, new Tally(name, List.of(), null));
    List<Instant> strikes = new ArrayList<>(before.strikes());
    strikes.add(timers.now());
    judge(new Tally(name, strikes, before.flakySince()));
  }

  public void ruleChanged() {
    List.copyOf(tallies.values()).forEach(this::judge);
  }

  /** Takes another planner's tally. It is judged in the first pass, when the policy is known. */
  public void recall(Tally tally) {
    keep(tally, timers.now());
  }

  @Override
  public void recall(Memory memory) {
    if (memory instanceof Memory.Dropouts old) {
      Tally own = tallies.getOrDefault(old.node(), new Tally(old.node(), List.of(), null));
      recall(
          new Tally(
              old.node(),
              Stream.concat(
                      old.strikes().stream().filter(it -> !own.strikes().contains(it)),
                      own.strikes().stream())
                  .sorted()
                  .toList(),
              own.flakySince() != null ? own.flakySince() : old.flakySince()));
    }
  }

  @Override
  public Stream<Memory.Dropouts> memories() {
    return tallies.values().stream()
        .map(tally -> new Memory.Dropouts(tally.node(), tally.strikes(), tally.flakySince()));
  }

  private void judge(Tally tally) {
    FlakyRule rule = state.policy().flakyNodes();
    Instant now = timers.now();
    String node = tally.node();
    List<Instant> strikes =
        tally.strikes().stream()
            .skip(Math.max(0, tally.strikes().size() - rule.strikes()))
            .filter(strike -> strike.plus(rule.window()).isAfter(now))
            .toList();
    Instant since = tally.flakySince();
    if (since != null && (rule.strikes() == 0 || !since.plus(rule.avoidFor()).isAfter(now))) {
      since = null;
    }
    if (since == null && rule.strikes() > 0 && strikes.size() == rule.strikes()) {
      since = now;
      strikes = List.of();
    }
    if (since != null) {
      Instant until = since.plus(rule.avoidFor());
      state.flakyNodes().put(node, until);
      keep(new Tally(node, strikes, since), until);
      return;
    }
    state.flakyNodes().remove(node);
    if (strikes.isEmpty()) {
      tallies.remove(node);
      onChange.accept(node, null);
    } else {
      keep(new Tally(node, strikes, null), strikes.get(0).plus(rule.window()));
    }
  }

  private void keep(Tally tally, Instant judgeAt) {
    tallies.put(tally.node(), tally);
    onChange.accept(tally.node(), tally);
    timers.at(
        judgeAt,
        () -> {
          if (tally.equals(tallies.get(tally.node()))) {
            judge(tally);
          }
        });
  }
}
