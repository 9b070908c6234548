/** Fairness over time: what the queues have borrowed lately, and whose turn that makes it. */
@NullMarked
package dev.berth.core.history;

import org.jspecify.annotations.NullMarked;
