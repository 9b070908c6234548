package dev.berth.core.intake;

import dev.berth.core.memory.Memory;
import dev.berth.core.memory.Remembering;
import dev.berth.core.pacing.Timers;
import dev.berth.core.state.graph.Workloads;
import java.util.Objects;
import java.util.stream.Stream;

/** Hands the workloads' ages and back-offs from one planner to the next. */
public record Ages(Workloads workloads, Timers timers) implements Remembering {
  @Override
  public Stream<Memory.Age> memories() {
    return workloads.agesAt(timers.now()).stream();
  }

  @Override
  public void recall(Memory memory) {
    if (memory instanceof Memory.Age age) {
      workloads.recall(age);
      Stream.of(age.fromEvicting(), age.fromStarting())
          .filter(Objects::nonNull)
          .map(Memory.Pause::until)
          .filter(timers.now()::isBefore)
          .forEach(timers::reviewAt);
    }
  }
}
