package dev.berth.core.intake;

import dev.berth.core.memory.Memory;
import dev.berth.core.memory.Remembering;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Remembers the edits that matter later: a pod that was resized or given another queue is not like
 * its replacement, and one on a held node is kept to the runtime that it declared.
 */
public final class EditedPods implements PodObserver, Remembering {
  private final ClusterState state;
  private final Set<Pod> edited = new LinkedHashSet<>();

  public EditedPods(ClusterState state) {
    this.state = state;
  }

  @Override
  public void seen(Pod pod, PodStatus before) {
    if (isEdited(pod)) {
      edited.add(pod);
    } else {
      gone(pod);
    }
  }

  @Override
  public void gone(Pod pod) {
    if (!edited.isEmpty()) {
      edited.remove(pod);
    }
  }

  private static boolean isEdited(Pod pod) {
    PodInfo original = pod.unedited();
    Duration promised = pod.promisedRuntime();
    return pod.hasUnit()
        && (!original.spec().requests().equals(pod.info().spec().requests())
            || !Objects.equals(
                PodKeys.valueOf(original, Keys.QUEUE), PodKeys.valueOf(pod.info(), Keys.QUEUE))
            || (promised != null && !promised.equals(pod.options().expectedRuntime())));
  }

  @Override
  public Stream<Memory.Edited> memories() {
    return edited.stream().map(EditedPods::memoryOf);
  }

  private static Memory.Edited memoryOf(Pod pod) {
    Resources requests = pod.unedited().spec().requests();
    Map<String, Long> amounts = new TreeMap<>();
    requests.names().forEach(name -> amounts.put(name, requests.get(name)));
    return new Memory.Edited(
        pod.ref(), amounts, PodKeys.valueOf(pod.unedited(), Keys.QUEUE), pod.promisedRuntime());
  }

  @Override
  public void recall(Memory memory) {
    if (memory instanceof Memory.Edited old) {
      Pod pod = state.pod(old.pod().uid());
      if (pod != null) {
        PodInfo resized =
            pod.unedited().withSpec(pod.info().spec().requesting(Resources.of(old.requests())));
        pod.recallTerms(PodKeys.with(resized, Keys.QUEUE, old.queue()), old.promisedRuntime());
        seen(pod, pod.status());
      }
    }
  }
}
