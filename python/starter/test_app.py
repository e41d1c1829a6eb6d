from app import Refund, Verdict, refund


def test_a_person_decides_on_the_models_advice(tidegate_kit):
    kit = tidegate_kit(refund)
    kit.model_says("Yes, it is a small sum.")

    run = kit.start(refund, Refund(amount=40))
    assert run.gates[0].payload["advice"] == "Yes, it is a small sum."
    assert kit.answer(run.gates[0], Verdict(pay=True)).output == {"paid": True}
