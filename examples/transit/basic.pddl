; The fewest moves, where a move is a ride to the next stop or a crossing of the road.
(define (domain transit)
  (:requirements :adl)
  (:types stop line)
  (:predicates (at ?stop - stop)
               (on ?line - line) ; the line of the last ride
               (next ?line - line ?from ?to - stop)
               (facing ?from ?to - stop))

  (:action ride
    :parameters (?line - line ?from ?to - stop)
    :precondition (and (at ?from) (next ?line ?from ?to))
    :effect (and (not (at ?from)) (at ?to)
                 (forall (?other - line) (not (on ?other))) (on ?line)))

  (:action cross
    :parameters (?from ?to - stop)
    :precondition (and (at ?from) (facing ?from ?to))
    :effect (and (not (at ?from)) (at ?to))))
