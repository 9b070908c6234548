/** The bounded log of decisions. */
@NullMarked
package dev.berth.core.decision.log;

import org.jspecify.annotations.NullMarked;
