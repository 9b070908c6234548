package dev.berth.kube.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeclaredQueuesTest {
  private final DeclaredQueues queues = new DeclaredQueues();
  private final Map<String, Declared<QueueResource.Spec, QueueSpec>> judged = new HashMap<>();

  @Test
  void aChangeThatBreaksTheTreeFallsBackAndFreezesNoOther() {
    apply("a", "guarantee: {cpu: 50%}");
    apply("b", "guarantee: {cpu: 50%}");

    apply("a", "guarantee: {cpu: 90%}");
    apply("b", "guarantee: {cpu: 40%}");
    apply("c", "guarantee: {cpu: 10%}");

    assertThat(cpu()).isEqualTo(Map.of("a", "50%", "b", "40%", "c", "10%"));
    assertThat(judged.get("a").problem())
        .isEqualTo(
            "the shares of cpu under the root add up to 140% (a 90%, b 40%, c 10%), which is over 100%");
    assertThat(judged.get("b").problem()).isNull();
  }

  @Test
  void aRefusedChangeComesIntoForceWithTheOneThatMakesRoom() {
    apply("a", "guarantee: {cpu: 50%}");
    apply("b", "guarantee: {cpu: 50%}");
    apply("a", "guarantee: {cpu: 90%}");

    see("b", "guarantee: {cpu: 10%}", null);

    assertThat(queues.judge())
        .containsOnlyKeys("a", "b")
        .allSatisfy((name, queue) -> assertThat(queue.problem()).isNull());
  }

  @Test
  void aRestartWithInvalidQueuesInPlaceStripsNobody() {
    see("a", "parent: ml, guarantee: {cpu: 9}", "parent: ml, guarantee: {cpu: 5}");
    see("b", "parent: ml, guarantee: {cpu: 5}", "parent: ml, guarantee: {cpu: 5}");
    see("ml", "parent: a, guarantee: {cpu: 10}", "guarantee: {cpu: 10}");
    see("new", "parent: ml, guarantee: {cpu: 1}", null);
    judge();

    assertThat(cpu()).isEqualTo(Map.of("a", "5", "b", "5", "ml", "10"));
    assertThat(judged.get("ml").problem()).isEqualTo("the parents form a cycle: a > ml > a");
    assertThat(judged.get("b").problem()).isNull();
    assertThat(judged.get("new").problem()).contains("add up to 11");
  }

  @Test
  void aChildMayComeBeforeItsParentAndOutlivesIt() {
    apply("a", "parent: ml, guarantee: {cpu: 5}");
    assertThat(cpu()).isEmpty();

    apply("ml", "guarantee: {cpu: 10}");
    assertThat(judged.get("a").problem()).isNull();

    queues.put("ml", null);
    judge();
    apply("b", "guarantee: {cpu: 1}");
    assertThat(cpu()).isEqualTo(Map.of("a", "5", "b", "1"));
    assertThat(judged.get("a").problem())
        .isEqualTo("the parent of queue a is ml, which does not exist");
  }

  private void apply(String name, String spec) {
    see(name, spec, null);
    judge();
  }

  private void judge() {
    queues.judge().forEach((name, queue) -> judged.compute(name, (unused, former) -> queue));
  }

  private void see(String name, String spec, String applied) {
    String text =
        "{metadata: {name: %s, uid: u, creationTimestamp: '2026-01-01T10:00:00Z'}, spec: {%s}, status: {%s}}"
            .formatted(name, spec, applied == null ? "" : "appliedSpec: {" + applied + "}");
    queues.put(
        name, Configuration.readQueue(Manifests.read(text, GenericKubernetesResource.class)));
  }

  private Map<String, String> cpu() {
    Map<String, String> amounts = new HashMap<>();
    judged.values().stream()
        .filter(queue -> queue.inForce() != null)
        .forEach(it -> amounts.put(it.name(), it.inForce().spec().guarantee().get("cpu").asText()));
    return amounts;
  }
}
