package dev.berth.core.decision;

import java.util.List;

/** Why a pod went to its node. */
public record PlacementGrounds(
    Reason reason, List<Figure> queue, List<Figure> request, NodeChoice choice) implements Grounds {
  public PlacementGrounds {
    queue = List.copyOf(queue);
    request = List.copyOf(request);
  }

  @Override
  public String summary() {
    return Text.clip(
        "It was placed on node " + choice.bound() + ", because " + reason.summary() + ".");
  }

  @Override
  public List<Step> steps() {
    return List.of(choice.step());
  }
}
