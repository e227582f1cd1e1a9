def test_an_earlier_conclusion_is_named_after_its_project_is_renamed(owner, scout):
    def conclude(price, project):
        return scout.result(content=f"Harbour Pro costs ${price} per seat.", trust="conclusion", project=project)

    first, second = conclude(40, "shop"), conclude(45, "shop")
    owner.post("/projects/shop/move", to="store")
    assert [each["id"] for each in conclude(50, "store")["similar"]] == [second["id"], first["id"]]
