(define (problem breakfast) (:domain kitchen)
  (:objects tea - drink rye - bread)
  (:init)
  (:goal (served)))
