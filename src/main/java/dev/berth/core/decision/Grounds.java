package dev.berth.core.decision;

import java.util.List;

/**
 * What a decision rests on. It holds values alone, never the planner's state, and like pods share
 * one. Its texts name nothing of another namespace. Few records are ever read, so where they can,
 * grounds make their texts and steps at each call.
 */
public sealed interface Grounds
    permits WrittenGrounds, WaitingGrounds, PlacementGrounds, AskerGrounds, VictimGrounds {
  static Grounds of(String summary) {
    return new WrittenGrounds(summary, "", List.of(), List.of(), List.of());
  }

  /** One sentence. */
  String summary();

  /** What would change the outcome; empty if nothing needs to. */
  default String remedy() {
    return "";
  }

  /** The figures of the pod's queue. */
  List<Figure> queue();

  /** The figures of the pod's unit. */
  List<Figure> request();

  /** What goes under the request in the tree. */
  List<Step> steps();
}
