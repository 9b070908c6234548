package dev.berth.importer.storm;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.policy.FlakyRule;
import dev.berth.importer.Figures;
import dev.berth.importer.Import;
import java.util.Map;
import java.util.Optional;

/** The policy that Storm's strategies and its blacklist stand for. */
final class StormPolicy {
  private static final String BLACKLIST = "blacklist.scheduler.";
  private static final Map<String, String> ORDERS =
      Map.of(
          "DefaultSchedulingPriorityStrategy", "GuaranteeCpuMemory",
          "GenericResourceAwareSchedulingPriorityStrategy", "Guarantee",
          "FIFOSchedulingPriorityStrategy", "NewestFirst");
  private static final Map<String, String> PLACEMENTS =
      Map.of(
          "DefaultResourceAwareStrategy", "Proximity",
          "GenericResourceAwareStrategy", "Proximity",
          "DefaultResourceAwareStrategyOld", "ProximityMinimum",
          "GenericResourceAwareStrategyOld", "ProximityAverage",
          "RoundRobinResourceAwareStrategy", "Spread");

  private StormPolicy() {}

  /** Empty if the files set none of it. */
  static ObjectNode read(StormSettings settings, Import result) {
    ObjectNode policy = JsonNodeFactory.instance.objectNode();
    settings
        .use("resource.aware.scheduler.priority.strategy")
        .flatMap(strategy -> translate(strategy, ORDERS, result))
        .ifPresent(order -> policy.put("order", order));
    settings
        .use("topology.scheduler.strategy")
        .flatMap(strategy -> translate(strategy, PLACEMENTS, result))
        .ifPresent(placement -> policy.put("placement", placement));
    settings
        .use(BLACKLIST + "tolerance.count")
        .ifPresent(count -> policy.withObjectProperty("flakyNodes").put("strikes", strikes(count)));
    settings
        .use(BLACKLIST + "tolerance.time.secs")
        .ifPresent(time -> policy.withObjectProperty("flakyNodes").put("window", seconds(time)));
    settings
        .use(BLACKLIST + "resume.time.secs")
        .ifPresent(time -> policy.withObjectProperty("flakyNodes").put("avoidFor", seconds(time)));
    return policy;
  }

  private static int strikes(StormSetting count) {
    if (count.number().intValue() > FlakyRule.MOST_STRIKES) {
      throw count.invalid("at most " + FlakyRule.MOST_STRIKES);
    }
    return count.number().intValue();
  }

  private static String seconds(StormSetting time) {
    return Figures.plain(time.number()) + "s";
  }

  private static Optional<String> translate(
      StormSetting strategy, Map<String, String> known, Import result) {
    String type = strategy.value().asText().strip();
    String ours = known.get(type.substring(type.lastIndexOf('.') + 1));
    if (ours == null) {
      result.leaveOut(strategy.name(), "Berth has no counterpart of this strategy");
    }
    return Optional.ofNullable(ours);
  }
}
