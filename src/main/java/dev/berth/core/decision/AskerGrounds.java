package dev.berth.core.decision;

import java.util.ArrayList;
import java.util.List;

/**
 * An eviction as its asker is told of it.
 *
 * @param verb a constant, such as "is evicting"
 * @param rule the one that allows the first victim
 * @param victims the first few units
 * @param pods how many are evicted in all
 */
public record AskerGrounds(String verb, Reason rule, Side asker, List<Side> victims, int pods)
    implements Grounds {
  public AskerGrounds {
    victims = List.copyOf(victims);
  }

  @Override
  public String summary() {
    String counted = pods + (pods == 1 ? " pod" : " pods");
    String cause = asker.causeAgainst(victims.get(0), rule);
    return Text.clip("It " + verb + " " + counted + ", because " + cause + ".");
  }

  @Override
  public List<Figure> queue() {
    return asker.queue();
  }

  @Override
  public List<Figure> request() {
    return asker.unit();
  }

  @Override
  public List<Step> steps() {
    List<Step> sides = new ArrayList<>(List.of(asker.step(Step.Kind.ASKER, Step.State.WAITING)));
    victims.forEach(victim -> sides.add(victim.step(Step.Kind.VICTIM, Step.State.INFO)));
    return List.of(Step.ofEviction(rule, Step.State.ACCEPTED, sides).covering(pods, List.of()));
  }
}
