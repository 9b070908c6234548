package dev.berth.demo;

import dev.berth.core.usage.Hours;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A cluster that the story can be told on. */
public interface Stage {
  /** A team's Job, with the runtime that it declares, if any. */
  record Task(
      String team, String name, int pods, int gpusEach, boolean gang, @Nullable String runtime) {}

  /** How long a waiting Job should still wait, and what for. */
  record Start(Duration after, String note) {}

  /** A pod that is not terminating; {@code node} is null while it waits. */
  record Seat(String task, @Nullable String node, int gpus) {}

  /** Something that Berth has said about a pod. */
  record Note(String pod, String message) {}

  /** The cluster at one moment. */
  record Scene(List<Seat> seats, List<Note> evicted, List<Note> waiting) {
    List<Seat> running(Task task) {
      return seats.stream()
          .filter(seat -> seat.task().equals(task.name()) && seat.node() != null)
          .toList();
    }
  }

  void addNodes(List<Node> nodes);

  /** Adds a queue for the namespace of the same name. */
  void addTeam(String name, int guaranteedGpus);

  void submit(Task task);

  /** Deletes a Job that was submitted, with its pods. */
  void delete(Task task);

  /** Lets the cluster run until the scene is as awaited, and fails if that takes too long. */
  Scene await(String what, Predicate<Scene> awaited);

  /** Lets this much time pass at once, if it can, and says whether it did. */
  boolean skip(Duration time);

  /** Empty unless the task waits, and Berth can say for how long. */
  Optional<Start> expectedStart(Task task);

  /** The GPU-hours of each queue so far, by name. */
  SortedMap<String, Hours> gpuHours();
}
