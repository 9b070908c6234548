package dev.berth.core.plan;

import dev.berth.core.placement.Shape;
import dev.berth.core.state.Account;
import dev.berth.core.state.Node;
import dev.berth.core.state.NodeHold;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives out free room between the reviews of a cluster that is too large to rank for every event.
 * It goes by the rank as it last stood, and evicts nobody: the next review does the rest.
 */
final class FreeRoomFiller {
  private record Likeness(Account account, Map<Shape, Integer> shapes, List<NodeHold> keptOffBy) {}

  private final World world;
  private final Parts parts;
  private final UnitPlanner planner;
  private final SearchBudget budget;

  FreeRoomFiller(World world, Parts parts, SearchBudget budget) {
    this.budget = budget;
    this.world = world;
    this.parts = parts;
    planner = new UnitPlanner(world, parts.holds(), parts.waitlist());
  }

  void fill(Runnable pause) {
    Set<Likeness> noRoom = new HashSet<>();
    for (Unit unit : parts.waitlist().take().stream().sorted(Waitlist.IN_TURN).toList()) {
      pause.run();
      parts.waitlist().postpone(unit);
      world.guarded(unit.workload(), () -> budget.run(unit, () -> place(unit, noRoom)));
    }
  }

  private boolean place(Unit unit, Set<Likeness> noRoom) {
    List<Pod> pods = unit.unplacedPods();
    Likeness likeness =
        new Likeness(
            unit.account(),
            Shape.count(pods, world.state().index()),
            world.state().nodeHolds().against(unit));
    if (noRoom.contains(likeness) || planner.barred(unit, pods) != null) {
      return false;
    }
    Map<Pod, Node> nodes = planner.inFreeRoom(unit, pods);
    if (nodes == null) {
      noRoom.add(likeness);
    }
    if (nodes == null || !new WorkersRoom(world, unit).allows(nodes)) {
      return false;
    }
    parts.holds().grant(unit, nodes);
    parts.reporter().held(nodes, false);
    parts.waitlist().remove(unit);
    return true;
  }
}
