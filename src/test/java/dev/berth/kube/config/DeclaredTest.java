package dev.berth.kube.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.policy.AutoscalingRule;
import dev.berth.core.model.policy.DriverRule;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.FlakyRule;
import dev.berth.core.model.policy.IsolationRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.specs.Specs;
import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DeclaredTest {
  static Stream<Arguments> amounts() {
    return Stream.of(
        arguments("nvidia.com/gpu: 16", new Amount.Quantity(16)),
        arguments("nvidia.com/gpu: 16.0", new Amount.Quantity(16)),
        arguments("cpu: '200'", new Amount.Quantity(200_000)),
        arguments("cpu: 0.5", new Amount.Quantity(500)),
        arguments("cpu: 500m", new Amount.Quantity(500)),
        arguments("cpu: 0", new Amount.Quantity(0)),
        arguments("memory: 4Gi", new Amount.Quantity(4L << 30)),
        arguments("memory: 1.1Ki", new Amount.Quantity(1127)),
        arguments("memory: 68719476736", new Amount.Quantity(64L << 30)),
        arguments("memory: 1.5e+10", new Amount.Quantity(15_000_000_000L)),
        arguments("memory: 25%", new Amount.Share(new BigDecimal("25"))),
        arguments("memory: 12.5 %", new Amount.Share(new BigDecimal("12.5"))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("amounts")
  void readsAnAmountAsPeopleTypeIt(String entry, Amount expected) {
    assertThat(queue("spec: {guarantee: {" + entry + "}}").value().guarantee().values())
        .containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "0, PT0S",
    "0s, PT0S",
    "90s, PT1M30S",
    "1h30m, PT1H30M",
    "7d, PT168H",
    "1d12h, PT36H",
    "0.5d, PT12H",
    "1h0m0s, PT1H",
    "1.5h, PT1H30M",
    "250ms, PT0.25S",
    "1µs, PT0.000001S"
  })
  void readsADurationAsGoWritesItAndCanWriteItBack(String text, Duration expected) {
    assertThat(Durations.parse("notice", text)).isEqualTo(expected);
    assertThat(Durations.parse("notice", Durations.format(expected))).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "guarantee: {cpu: true} | guarantee of cpu is true: use a quantity",
        "guarantee: {cpu: [1]} | guarantee of cpu is [1]: use a quantity",
        "max: {cpu: -1} | max of cpu is -1: use a quantity",
        "max: {cpu: 150%} | a share must be between 0% and 100%, not 150%",
        "max: {nvidia.com/gpu: 0.5} | pods can request only whole numbers of it",
        "max: {memory: 512m} | m means thousandths of a byte",
        "max: {memory: 1e99} | more than any cluster has",
        "max: {gpu: 1} | which no pod can request",
        "guarantee: {cpu: 4}, max: {cpu: 2} | the guarantee of cpu (4) is above its maximum (2)",
        "eviction: {notice: 1w} | eviction.notice is \"1w\", which is not a duration",
        "eviction: {maxGrace: 9999999h} | more than 292 years",
        "maxPriority: high | spec.maxPriority has a value of the wrong type",
        "submitters: {namespaces: {a: b}} | spec.submitters.namespaces has a value of the wrong"
            + " type"
      })
  void anInvalidQueueSaysWhy(String spec, String cause) {
    var queue = queue("spec: {" + spec + "}");

    assertThat(queue.problem()).contains(cause);
    assertThat(queue.value()).isNull();
  }

  @Test
  void aQueueWithNoSpecIsValid() {
    assertThat(queue("").value().guarantee()).isEmpty();
  }

  @Test
  void theLastValidSpecComesFromMemoryElseFromTheStatus() {
    var invalid = queue("spec: {max: {cpu: 150%}}\nstatus: {appliedSpec: {max: {cpu: 1}}}");
    var newerThanTheStatus = queue("spec: {max: {cpu: 2}}");
    var namesake =
        new Declared<>(
            "q",
            "another",
            1,
            newerThanTheStatus.inForce(),
            null,
            null,
            newerThanTheStatus.written(),
            newerThanTheStatus.status());

    assertThat(invalid.following(null).value().max())
        .containsEntry("cpu", new Amount.Quantity(1000));
    assertThat(invalid.following(newerThanTheStatus).value().max())
        .containsEntry("cpu", new Amount.Quantity(2000));
    assertThat(invalid.following(namesake).value().max())
        .containsEntry("cpu", new Amount.Quantity(1000));
  }

  @Test
  void anEmptyPolicyIsTheDefaultOne() {
    assertThat(policy("spec: {}").value()).isEqualTo(Policy.DEFAULT);
  }

  @Test
  void everyFieldOfAPolicyIsReadAndSurvivesItsStatus() {
    Policy policy =
        policy(
                """
                spec:
                  order: NewestFirst
                  placement: ProximityMinimum
                  gangTimeout: 1m
                  eviction: {mode: Observe, minRuntime: 2m, notice: 3m, maxGrace: 4m}
                  topology: {zone: [z], rack: [r1, r2], host: []}
                  flakyNodes: {strikes: 5, window: 6m, avoidFor: 7m}
                  drivers: {maxShare: 8%, workersTimeout: 9m}
                  starvation: {after: 11s, maxHeldShare: 12%}
                  autoscaling: {holdFor: 9m, preventScaleDown: true}
                  isolation: {queues: [bench]}
                """)
            .value();

    assertThat(policy)
        .isEqualTo(
            new Policy(
                    Policy.Order.NEWEST_FIRST,
                    Placement.PROXIMITY_MINIMUM,
                    Duration.ofMinutes(1),
                    Policy.Mode.OBSERVE,
                    new EvictionTimes(
                        Duration.ofMinutes(2), Duration.ofMinutes(3), Duration.ofMinutes(4)),
                    new TopologyKeys(List.of("z"), List.of("r1", "r2"), List.of()))
                .with(new FlakyRule(5, Duration.ofMinutes(6), Duration.ofMinutes(7)))
                .with(new DriverRule(8, Duration.ofMinutes(9)))
                .with(new StarvationRule(Duration.ofSeconds(11), 12))
                .with(new IsolationRule(List.of("bench")))
                .with(new AutoscalingRule(Duration.ofMinutes(9), true)));
    assertThat(Specs.policy(Specs.spelledOut(policy))).isEqualTo(policy);
  }

  @Test
  void anInvalidPolicySaysWhy() {
    assertThat(policy("spec: {eviction: {mode: Maybe}}").problem())
        .isEqualTo("eviction.mode is \"Maybe\", and must be one of Disabled, Enforce, Observe");
    assertThat(policy("spec: {flakyNodes: {strikes: -1}}").problem())
        .isEqualTo("flakyNodes.strikes is -1, and must be from 0 to 100");
    assertThat(policy("spec: {flakyNodes: {window: 0s}}").problem())
        .startsWith("flakyNodes.window must be above zero");
    assertThat(policy("spec: {starvation: {maxHeldShare: 120%}}").problem())
        .startsWith("starvation.maxHeldShare is");
    assertThat(policy("spec: {starvation: {after: soon}}").problem())
        .startsWith("starvation.after is");
    assertThat(policy("spec: {drivers: {maxShare: 0.5}}").problem()).contains("drivers.maxShare");
    assertThat(policy("spec: {drivers: {maxShare: 101%}}").problem())
        .isEqualTo("drivers.maxShare is \"101%\", and must be a whole percentage from 0% to 100%");
    assertThat(policy("spec: {gangTimeout: 0s}").problem())
        .startsWith("gangTimeout must be above zero");
  }

  private static Declared<QueueResource.Spec, QueueSpec> queue(String fields) {
    return Configuration.readQueue(object(fields));
  }

  private static Declared<PolicyResource.Spec, Policy> policy(String fields) {
    return new PolicyKind().read(object(fields));
  }

  private static GenericKubernetesResource object(String fields) {
    return Manifests.read(
        "metadata: {name: q, uid: u, creationTimestamp: '2026-01-01T10:00:00Z'}\n" + fields,
        GenericKubernetesResource.class);
  }
}
